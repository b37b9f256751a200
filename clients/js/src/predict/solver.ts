// The server's own codec and solver, as its WebAssembly module. docs/packed-protocol.md has the interface.

import { Decoder } from '@msgpack/msgpack';
import { HoldfastError } from '../error.js';
import type { ObjectUpdate, RoomListing, State } from '../net/messages.js';
import { addWrists } from '../skeleton.js';
import type { Input, Landing, Pose, RayHit, Side, Vec3, Workings, You } from '../types.js';

interface Exports {
  memory: WebAssembly.Memory;
  solver_input(size: number): number;
  solver_output(): number;
  solver_output_size(): number;
  solver_scene(size: number): number;
  solver_start(user: number, tickRate: number, ...origin: Vec3): number;
  solver_receive(): number;
  solver_objects(): number;
  solver_frame(sent: boolean): number;
  solver_edit(): number;
  solver_forget(user: number): void;
  /** While a cluster is upgraded node by node, a page may come from one node and its room be on another, whose module has no parts. */
  solver_next_part?(busy: boolean): number;
  solver_part(): number;
  solver_view(): number;
  solver_ray(...ray: [...Vec3, ...Vec3, number]): number;
  solver_teleport(...feet: Vec3): number;
  solver_workings(range: number): number;
}

/** An input as the protocol has it. */
export interface Frame extends Omit<Input, 'turn'> {
  seq: number;
  dt: number;
  epoch: number;
  yaw?: number;
  /** Asks for the server's whole state, which the module also does by itself when it needs to. */
  restate?: boolean;
}

export interface Reconciliation {
  /** The state is the first to show that a prediction was wrong. */
  corrected: boolean;
  /** The prediction was made again, and may have changed. */
  replayed: boolean;
  /** A part of the scene was missing, so whatever has changed is no correction. */
  following?: boolean;
  predicted_hash?: number;
  restated_hash?: number;
}

export interface PredictedState {
  you: You;
  /** What the hands hold or have just moved. */
  objects: ObjectUpdate[];
  /** What they have let go of. `landed` is how many seconds it flew. */
  flying: { object: ObjectUpdate; landed?: number }[];
  /** The powered and animated joints at the time of `you`, each with its pose in its carrier's frame. */
  machines: { id: number; value: number; pose: Pose }[];
  /** What you carry with others. `lead` is from where the server last had your grip to where your hands want it. */
  shared: { id: number; lead: Vec3 }[];
}

const HAND_NUMBERS = 101;
const HANDS_START = 18;
const FRAME_NUMBERS = HANDS_START + 2 * HAND_NUMBERS;

function handNumbers(hand: Input['left']): number[] {
  if (!hand) return [0];
  if ('grip' in hand) return [3, ...hand.grip, hand.squeeze, hand.trigger];
  return [hand.radii ? 2 : 1, ...hand.joints, ...(hand.radii ?? [])];
}

function corners(numbers: readonly number[]): Vec3[] {
  return Array.from({ length: numbers.length / 3 }, (_, i) => [numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]]);
}

export class Solver {
  hasScene = false;
  readonly #call: Exports;
  readonly #decoder = new Decoder();

  constructor(
    instance: WebAssembly.Instance,
    /** The welcome's name for this module and its scene. */
    readonly version: string,
  ) {
    this.#call = instance.exports as unknown as Exports;
  }

  /** Takes the baked scene's first part. */
  setScene(first: Uint8Array): void {
    this.hasScene = true;
    this.#bytes(this.#call.solver_scene(first.length), first.length).set(first);
  }

  /** The name of a part to fetch, or ''. With `busy`, only of one that is near. */
  nextPart(busy: boolean): string {
    return this.#call.solver_next_part?.(busy) ? String.fromCharCode(...this.#check(1, 'solver')) : '';
  }

  /** Returns whether it was a part that `nextPart` has named. */
  addPart(part: Uint8Array): boolean {
    this.#input(part.length).set(part);
    return !!this.#call.solver_part();
  }

  /** Begins a connection. Prediction needs the `objects` of its welcome's `solver`. */
  start({ id, tick_rate, scene }: RoomListing, objects: Uint8Array = new Uint8Array()): void {
    this.#input(objects.length).set(objects);
    this.#check(this.#call.solver_start(id, tick_rate, ...scene.origin), 'solver');
  }

  receive(packed: Uint8Array): [State, Reconciliation] {
    return this.decodeState(this.#receive(packed));
  }

  /** As `receive`, at a fraction of the cost: all but the objects is left `encoded`. */
  receiveObjects(packed: Uint8Array): { objects: ObjectUpdate[]; encoded: Uint8Array } {
    const encoded = this.#receive(packed).slice();
    return { encoded, objects: this.#decode(this.#call.solver_objects()) };
  }

  decodeState(encoded: Uint8Array): [State, Reconciliation] {
    const result = this.#decoder.decode(encoded) as [State, Reconciliation];
    for (const avatar of [result[0].you, ...(result[0].users ?? [])]) addWrists(avatar);
    return result;
  }

  /** Predicts a frame, and returns its message. One that is not `sent` is forgotten at the next. */
  frame(frame: Frame, ack: number, sent: boolean): Uint8Array {
    const { seq, dt, epoch, yaw, move = [0, 0], teleport, head } = frame;
    const flags = [yaw !== undefined, teleport, frame.recenter, frame.restate].reduce<number>((sum, set, bit) => sum + (set ? 1 << bit : 0), 0);
    const { buffer, byteOffset } = this.#input(8 * FRAME_NUMBERS);
    const numbers = new Float64Array(buffer, byteOffset, FRAME_NUMBERS).fill(0);
    numbers.set([seq, dt, flags, epoch, ack, yaw ?? 0, ...move, ...(teleport ?? [0, 0, 0]), ...head]);
    numbers.set(handNumbers(frame.left), HANDS_START);
    numbers.set(handNumbers(frame.right), HANDS_START + HAND_NUMBERS);
    return this.#check(this.#call.solver_frame(sent), 'bad_input').slice();
  }

  /** Applies the bytes of an event that changes an object. */
  edit(change: Uint8Array): void {
    this.#input(change.length).set(change);
    this.#check(this.#call.solver_edit(), 'protocol');
  }

  forget(user: number): void {
    this.#call.solver_forget(user);
  }

  view(): PredictedState {
    type More = Pick<PredictedState, 'flying'> & Partial<PredictedState> & { touched: Record<Side, number[]> };
    const [{ you, objects }, { flying, touched, machines = [], shared = [] }] = this.#decode<[PredictedState, More]>(this.#call.solver_view());
    addWrists(you);
    if (you.left) you.left.touched = touched.left;
    if (you.right) you.right.touched = touched.right;
    return { you, objects, flying, machines, shared };
  }

  ray(origin: Vec3, direction: Vec3, range: number): RayHit | undefined {
    const hit = this.#decode<Partial<RayHit>>(this.#call.solver_ray(...origin, ...direction, range));
    return hit.point && (hit as RayHit);
  }

  teleport(feet: Vec3): Landing {
    return this.#decode(this.#call.solver_teleport(...feet));
  }

  workings(range: number): Workings {
    const flat = this.#decode<Omit<Workings, 'boxes'> & { boxes: { corners: number[] }[] }>(this.#call.solver_workings(range));
    return { ...flat, boxes: flat.boxes.map((box) => ({ corners: corners(box.corners) })) };
  }

  #receive(packed: Uint8Array): Uint8Array {
    this.#input(packed.length).set(packed);
    return this.#check(this.#call.solver_receive(), 'protocol');
  }

  #bytes(address: number, size: number): Uint8Array {
    if (address === 0 && size > 0) throw new HoldfastError('solver', `there is no memory for ${size} more bytes`);
    return new Uint8Array(this.#call.memory.buffer, address >>> 0, size);
  }

  #input(size: number): Uint8Array {
    return this.#bytes(this.#call.solver_input(size), size);
  }

  #check(succeeded: number, code: string): Uint8Array {
    const output = this.#bytes(this.#call.solver_output(), this.#call.solver_output_size());
    if (!succeeded) throw new HoldfastError(code, new TextDecoder().decode(output));
    return output;
  }

  #decode<T>(succeeded: number, code = 'solver'): T {
    return this.#decoder.decode(this.#check(succeeded, code)) as T;
  }
}
