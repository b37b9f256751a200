// The page's way to the server's scenes: seeing them, walking into one, and uploading what is dropped.

import { HoldfastError, roomUrl, type Room } from 'holdfast-client';
import { render, type VNode } from 'preact';
import type { Address } from '../page/address.js';
import { element } from '../page/dom.js';
import { codeOf } from '../page/error-text.js';
import { Api } from '../panel/api.js';
import type { SceneList } from './api.js';
import { BrowseDialog, ChooseDialog, Problem, Sheet } from './dialogs.js';
import { onDrop, type Dropped } from './drop.js';

const CHOICE_SECONDS = 10;
// Leaves space for a number within a room's 64 characters.
const ROOM_NAME_LENGTH = 56;

function roomNameFor(scene: string): string {
  const words = scene.normalize('NFKD').replace(/\p{M}/gu, '').match(/[\w-]+/g) ?? ['room'];
  return words.join('-').slice(0, ROOM_NAME_LENGTH);
}

/** Dispatches `change` when it has added or replaced a scene. */
export class Scenes extends EventTarget {
  readonly api: Api;
  /** Once the page has joined it. */
  room?: Room;
  /** While an upload is under way, it gets what is dropped. */
  onDrop?: (dropped: Dropped[]) => void;
  #shown: VNode | null = null;
  #onHidden?: () => void;

  constructor(readonly address: Address) {
    super();
    this.api = new Api(address.options.token);
    onDrop((dropped) => (this.onDrop ? this.onDrop(dropped) : this.upload(dropped)));
    // Neither is offered to someone whose link does not allow it.
    element('scenes-button').hidden = !address.anyRoom;
    element('drop-help').hidden = !address.anyRoom || (address.options.token !== undefined && address.claims.role !== 'instructor');
    for (const id of ['scenes-button', 'other-scenes']) element(id).addEventListener('click', () => this.#show(<BrowseDialog scenes={this} />));
  }

  /** It also says whether `room` exists, and on which scene. */
  list(room = this.address.room): Promise<SceneList> {
    return this.api.get<SceneList>('scenes', { room });
  }

  upload(dropped: Dropped[], replace?: string): void {
    const sheet = (content: VNode) => <Sheet title="Add a scene" class="upload" close={() => this.close()}><div class="body">{content}</div></Sheet>;
    const waiting = sheet(<progress aria-label="Loading" />);
    this.#show(waiting);
    void import('../upload/upload-dialog.js')
      .then(
        ({ UploadDialog }) => <UploadDialog scenes={this} dropped={dropped} replace={replace} />,
        () => sheet(<Problem text="The part of the page that reads models did not load. Check your network, load the page again, and drop the file once more." />),
      )
      .then((dialog) => this.#shown === waiting && this.#show(dialog));
  }

  /** Resolves to nothing if the user closes the dialog. */
  choose(title: string, list: SceneList, seconds?: number): Promise<string | undefined> {
    return new Promise((resolve) => {
      this.#show(<ChooseDialog title={title} list={list} seconds={seconds} answer={(scene) => (resolve(scene), this.close())} />, () => resolve(undefined));
    });
  }

  /** The scene to join with. A participant whose link is for one room can choose only as they create it, so they are asked first. */
  async sceneToJoin(): Promise<string | undefined> {
    const { room, anyRoom, options: { scene, role = 'participant' } } = this.address;
    if (scene || anyRoom || role !== 'participant') return scene;
    // Joining meets the same failure, and reports it.
    const list = await this.list().catch(() => undefined);
    return list && !list.room && list.scenes.length > 1 ? this.choose(`Choose a scene for ${room}`, list, CHOICE_SECONDS) : undefined;
  }

  /** Goes to a room on the scene, which joining creates if need be: the one named, or this one, or one that is named after the scene. */
  async walkIn(scene: string, named = ''): Promise<void> {
    const { address } = this;
    const room = named || (await this.#roomFor(scene));
    // Throws at a name that is not valid.
    roomUrl(room);
    const existing = (await this.list(room)).room;
    if (existing && existing.scene !== scene) throw new HoldfastError('other_scene', `${room} is on ${existing.scene}`);
    if (room === address.room && this.room?.connected) return this.close();
    const { name, role } = address.options;
    const url = address.page('', { room, ...(!existing && { scene }), ...(name && { name }), ...(role === 'instructor' && { role }) });
    // An address that differs only in its fragment would not be loaded.
    if (url.search === location.search) location.reload();
    else location.assign(url);
  }

  /** Lets a user whom the page has turned away for the address's scene choose another. */
  offerAfter(error: unknown): void {
    element('other-scenes').hidden = !['unknown_scene', 'other_scene'].includes(codeOf(error));
  }

  close(): void {
    this.#show(null);
  }

  async #roomFor(scene: string): Promise<string> {
    if (!this.address.anyRoom || (this.room?.connected && (await this.list()).room?.scene === scene)) return this.address.room;
    for (let number = 1; ; number++) {
      const name = number === 1 ? roomNameFor(scene) : `${roomNameFor(scene)}-${number}`;
      if (((await this.list(name)).room?.scene ?? scene) === scene) return name;
    }
  }

  /** One dialog is shown at a time, and each starts afresh. */
  #show(dialog: VNode | null, onHidden?: () => void): void {
    this.#onHidden?.();
    [this.#shown, this.#onHidden] = [dialog, onHidden];
    if (document.pointerLockElement) document.exitPointerLock();
    render(null, element('scenes'));
    render(dialog, element('scenes'));
  }
}
