// Takes dropped files to a scene: converts them, has the server check the result, and saves it when the user says so.

import { HoldfastError, type Scene, type Vec3 } from 'holdfast-client';
import { convertFiles, isModel, placeGlb, type Converted, type Progress } from '../../../convert/src/browser.js';
import { codeOf } from '../page/error-text.js';
import { scenePath, type Bounds, type Orphan, type RoomList, type SceneList } from '../scenes/api.js';
import type { Dropped } from '../scenes/drop.js';
import type { Scenes } from '../scenes/scenes.js';
import { listFiles } from './files.js';
import { transformBetween, transformed, type Placement, type Transform } from './placement.js';
import { describeBytes, problemOf, type UploadProblem } from './problems.js';

export interface Report extends Bounds {
  triangles: number;
  spawn: { position: Vec3; yaw: number }[];
  objects: { name: string; triangles: number; joint?: { type: string } }[];
  zones: { name: string }[];
  layers: { name: string }[];
  ground?: Scene['ground'];
  warnings: string[];
  advice?: Transform;
  reachable?: { area: number; crouching: number; one_way: number; complete: boolean };
  map?: string;
  /** The rooms in which replacing the scene orphans something. */
  rooms?: { name: string; orphans: Orphan[] }[];
}

const NAME_BYTES = 128;
const NUMBER_BYTES = 4;

/** The nearest name that the server takes, by default with space left for a number. */
function sceneNameFor(name: string, bytes = NAME_BYTES - NUMBER_BYTES): string {
  const clean = name.normalize().replace(/[/\\\p{Cc}]/gu, ' ').replace(/^[.\s]+/, '');
  return clean.slice(0, new TextEncoder().encodeInto(clean, new Uint8Array(bytes)).read).trim() || 'scene';
}

export class Upload {
  onChange = () => {};
  /** While it works. */
  progress?: Progress;
  problem?: UploadProblem;
  /** The paths of the models that were dropped, and of those that are to be the scene. */
  models: string[] = [];
  chosen: string[] = [];
  source?: Converted;
  placement: Placement = { unit: 1, up: 'y' };
  /** Of the model as it is placed now. */
  report?: Report;
  /** For a new scene. */
  name = '';
  /** The scene that the user has chosen to replace instead. */
  replace?: string;
  /** The rooms that replacing it would change. */
  rooms: RoomList['rooms'] = [];
  #list?: SceneList;
  #fileName = '';
  #files: File[] = [];
  /** The scene whose replacement the report and `rooms` are about. */
  #checkedAs?: string;
  #stop = new AbortController();
  #again = () => {};

  constructor(
    private readonly scenes: Scenes,
    replace?: string,
  ) {
    this.replace = replace;
  }

  /** As the file states it, or else as a glTF is meant. */
  get stated(): Placement {
    return { unit: this.source?.unit ?? 1, up: this.source?.up ?? 'y' };
  }

  get transform(): Transform {
    return transformBetween(this.stated, this.placement);
  }

  get advised(): Placement | undefined {
    const advice = this.problem?.scale ? ({ scale: this.problem.scale, rotation: [0, 0, 0, 1] } satisfies Transform) : this.report?.advice;
    return advice && transformed(this.placement, advice);
  }

  /** The scene that this model may be meant to replace. */
  get namesake(): string | undefined {
    return this.replace ?? [this.name.trim(), this.#fileName].find((name) => this.isTaken(name));
  }

  /** Why a new scene cannot have the name that is typed. */
  get nameProblem(): string | undefined {
    const name = this.name.trim();
    if (this.isTaken(name)) return 'The server has a scene of that name. Give this one another, or choose to replace it.';
    return sceneNameFor(name, NAME_BYTES) === name.normalize() ? undefined : `Give the scene a name of up to ${NAME_BYTES} bytes, with no slash in it and no dot at its start.`;
  }

  isTaken(name: string): boolean {
    return [...(this.#list?.scenes ?? []), ...(this.#list?.unloadable ?? [])].some((scene) => scene.name === name);
  }

  /** Starts on a drop. A later one adds buffers and textures to it, unless it has a model of its own. */
  add(dropped: Dropped[]): void {
    this.#run('read the model', async (signal) => {
      this.#show({ step: 'Reading the files' });
      this.#list = await this.scenes.list();
      const { refusal } = this.#list.upload;
      if (refusal) throw new HoldfastError(refusal, 'the server takes no uploads');
      const added = await listFiles(dropped, signal);
      signal.throwIfAborted();
      const names = new Set(added.map(({ name }) => name));
      if (this.models.length > 0 && [...names].some(isModel)) return this.scenes.upload(dropped, this.report ? undefined : this.replace);
      this.#files = [...this.#files.filter(({ name }) => !names.has(name)), ...added];
      this.models = this.#files.map(({ name }) => name).filter(isModel);
      if (this.models.length <= 1) this.choose(this.models);
      else if (this.chosen.length > 0) this.choose(this.chosen);
    });
  }

  choose(models: string[]): void {
    const placement = this.source && this.placement;
    [this.chosen, this.source, this.report] = [models, undefined, undefined];
    this.#run('read the model', async (signal) => {
      const files = this.#files.filter(({ name }) => models.includes(name) || !isModel(name));
      this.#show({ step: 'Converting' });
      const source = await convertFiles(files, { signal, onProgress: (progress) => signal.aborted || this.#show(progress) });
      signal.throwIfAborted();
      this.source = source;
      // Model libraries call every download scene.gltf, in a folder that has its name.
      this.#fileName = sceneNameFor(source.name === 'scene' ? (models[0].split('/').at(-2) ?? source.name) : source.name);
      this.name ||= this.#freeName(this.#fileName);
      this.place(placement ?? this.stated);
    });
  }

  place(placement: Placement): void {
    this.placement = placement;
    this.report = undefined;
    this.#run('use the model', async (signal) => {
      const name = this.namesake ?? sceneNameFor(this.name, NAME_BYTES);
      const report = await this.#put(name, { dry_run: 'true', map: 'true' }, {}, signal).catch((error) => {
        // The plan counts toward the server's limits, which the scene alone may keep within.
        if (codeOf(error) !== 'bad_scene' || !/--bake-/.test((error as Error).message)) throw error;
        return this.#put(name, { dry_run: 'true' }, {}, signal);
      });
      const replaced = this.isTaken(name) ? name : undefined;
      const rooms = replaced ? await this.#roomsOn(replaced) : [];
      signal.throwIfAborted();
      [this.report, this.rooms, this.#checkedAs] = [report, rooms, replaced];
    });
  }

  rename(name: string): void {
    this.name = name;
    this.chooseToReplace(undefined);
  }

  chooseToReplace(scene: string | undefined): void {
    this.replace = scene;
    if (scene && scene !== this.#checkedAs) this.place(this.placement);
    else this.onChange();
  }

  /** Replaces a scene only if the user chose to, even if someone else has taken the name meanwhile. */
  save(then: (name: string) => Promise<void> | void): void {
    const name = this.replace ?? this.name.trim();
    this.#run('save the scene', async (signal) => {
      try {
        await this.#put(name, {}, this.replace ? {} : { 'if-none-match': '*' }, signal);
      } catch (error) {
        this.#list = await this.scenes.list().catch(() => this.#list);
        throw error;
      } finally {
        this.scenes.dispatchEvent(new Event('change'));
      }
      this.#run('open a room on the scene, which is saved', async () => {
        this.#show({ step: 'Opening the room' });
        await then(name);
      });
    });
  }

  retry(): void {
    this.#again();
  }

  cancel(): void {
    this.#stop.abort();
    this.progress = undefined;
    this.problem = this.report ? undefined : { text: 'Cancelled. Nothing on the server has changed.', remedy: 'retry' };
    this.onChange();
  }

  #freeName(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.isTaken(name); number++) name = `${wanted}-${number}`;
    return name;
  }

  async #roomsOn(scene: string, after?: string): Promise<RoomList['rooms']> {
    const { rooms, more, next } = await this.scenes.api.get<RoomList>('rooms', { after });
    return [...rooms.filter((room) => room.scene === scene), ...(more ? await this.#roomsOn(scene, next) : [])];
  }

  async #put(name: string, query: Record<string, string>, headers: Record<string, string>, signal: AbortSignal): Promise<Report> {
    const { glb } = this.source!;
    const { unit, up } = this.stated;
    const body = new Blob([(this.placement.unit === unit && this.placement.up === up ? glb : placeGlb(glb, this.transform)) as BlobPart]);
    const limit = this.#list!.upload.max_bytes;
    if (body.size > limit) throw new HoldfastError('too_large', `it comes to ${describeBytes(body.size)}, and this server takes up to ${describeBytes(limit)}`);
    const sent = (fraction: number) => this.#show(fraction < 1 ? { step: `Uploading ${describeBytes(body.size)}`, fraction } : { step: query.map ? 'Baking, and drawing the floor plan' : 'Baking' });
    sent(0);
    return this.scenes.api.upload<Report>(scenePath(name), body, { query, headers, signal, sent });
  }

  /** Stops whatever is under way, and does this instead. `what` goes after "Cannot" if it fails. */
  #run(what: string, work: (signal: AbortSignal) => Promise<void>): void {
    this.#stop.abort();
    const { signal } = (this.#stop = new AbortController());
    this.#again = () => this.#run(what, work);
    this.problem = undefined;
    void work(signal)
      .catch((error) => signal.aborted || (this.problem = problemOf(what, error)))
      .then(() => signal.aborted || this.#show(undefined));
  }

  #show(progress: Progress | undefined): void {
    this.progress = progress;
    this.onChange();
  }
}
