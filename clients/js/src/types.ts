// The SDK's public data. Metres, seconds and radians; right-handed, +Y up, -Z forward.

import type { HoldfastError } from './error.js';

export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];
export type Pose = readonly [...Vec3, ...Quat];
export type Side = 'left' | 'right';
export type Role = 'spectator' | 'participant' | 'instructor';

/** A tracked hand: x, y, z of each of the 25 WebXR joints, and optionally their 25 radii. */
export interface BareHand {
  joints: readonly number[];
  radii?: readonly number[];
}

/** A controller in WebXR's grip space. `squeeze` and `trigger` run from 0 to 1. */
export interface Controller {
  grip: Pose;
  squeeze: number;
  trigger: number;
}

/** What the user does in one frame. The head and hands are in tracking space. */
export interface Input {
  head: Pose;
  left?: BareHand | Controller;
  right?: BareHand | Controller;
  /** Walking velocity along world X and Z. */
  move?: readonly [x: number, z: number];
  /** Turns the rig about the head by this angle, counter-clockwise seen from above. */
  turn?: number;
  /** Where in the world the feet should go. */
  teleport?: Vec3;
  /** The tracking space jumped since the last input; the user did not. */
  recenter?: boolean;
}

/** A hand as the server resolved it, in world space. */
export interface Hand {
  /** 75 numbers. A distant user may have `wrist` instead. */
  joints?: readonly number[];
  wrist?: Pose;
  /** Indexes of the joints that touch something. */
  touching?: readonly number[];
  /** The id of the object in this hand. */
  holding?: number;
}

/** A user's body, in world space. An untracked hand is absent. */
export interface Avatar {
  head: Pose;
  feet: Vec3;
  left?: Hand;
  right?: Hand;
}

/** Places tracking space in the world: `world = origin + rotateY(yaw) * tracked`. */
export interface Rig {
  origin: Vec3;
  yaw: number;
}

/** What the server last said about you. */
export interface You extends Avatar, Rig {
  /** The last input that it has applied. */
  seq: number;
  epoch: number;
  grounded: boolean;
  /** How far to black out the view, from 0 to 1. */
  fade: number;
  bump: readonly ('left' | 'right' | 'front' | 'back' | 'up' | 'down')[];
}

export interface User {
  readonly id: number;
  readonly name: string;
  readonly role: Role;
  /** Absent for a spectator, and until the user's first state. */
  avatar?: Avatar;
}

/** A mesh file or a part of one, to be turned upright and then scaled. */
export interface Model {
  /** An absolute URL of a .glb, .gltf or .obj file. */
  readonly mesh: string;
  /** 'z' maps (x, y, z) to (x, z, -y). */
  readonly up: 'y' | 'z';
  readonly scale: Vec3;
  /** For an object that is part of a glTF: the index of the node to draw, with all below it. */
  readonly node?: number;
  /** With `node`: 16 numbers, column by column, to use in place of that node's and its parents' transforms. */
  readonly matrix?: readonly number[];
  /** For scenery: the indexes of the glTF nodes to leave out, with all below them, since they are objects. */
  readonly omit?: readonly number[];
}

/** A hinge or a slider. `anchor` and `axis` are in the object's own frame. */
export interface Joint {
  readonly type: 'hinge' | 'slider';
  readonly anchor: Vec3;
  /** A rising value slides along it, or turns counter-clockwise seen from its tip. */
  readonly axis: Vec3;
  /** The stops, in radians or metres. */
  readonly min: number;
  readonly max: number;
  readonly locked: boolean;
}

/** A place that keeps one object, such as a hook on a rack. */
export interface Socket {
  readonly name: string;
  readonly position: Vec3;
  /** An object that is let go with its origin or its middle this near snaps to the socket. */
  readonly radius: number;
  /** Names of objects. With none, it takes any that has no joint. */
  readonly accepts: readonly string[];
}

export interface RoomObject extends Model {
  readonly id: number;
  readonly name: string;
  /** Bounds in the object's own frame. */
  readonly min: Vec3;
  readonly max: Vec3;
  readonly joint?: Joint;
  pose: Pose;
  holders: readonly { user: number; hand: Side }[];
  /** A joint's angle or travel. */
  value?: number;
  /** The name of the socket that it sits in. */
  socket?: string;
}

/** The static part of a room. */
export interface Scene {
  name: string;
  world: readonly (Model & { position: Vec3; rotation: Quat })[];
  spawn: readonly { position: Vec3; yaw: number }[];
  walk: { radius: number; step: number; slope: number; speed: number; teleport: number; reach: number };
  min: Vec3;
  max: Vec3;
}

/** What to draw in one frame. */
export interface View {
  /** Parent your camera to this. */
  rig: Rig;
  fade: number;
  you: Avatar;
  /** The other users who have a body, by id. */
  users: Map<number, Avatar>;
  objects: Map<number, Pose>;
  /** For each jointed object, the value that goes with its pose. */
  values: Map<number, number>;
}

/** Something that happened in the room. Kinds that this version does not know have this shape too. */
export interface RoomEvent {
  kind: string;
  tick: number;
  user?: number;
  name?: string;
  hand?: Side;
  object?: number;
  reason?: string;
}

export type HoldEvent = RoomEvent & { user: number; hand: Side; object: number };

/** `name` is the socket's. */
export type SocketEvent = HoldEvent & { name: string };

export interface Message {
  topic: string;
  data: unknown;
  from: number;
}

/** The names that `Room.on` takes, with what each listener is given. */
export interface RoomEvents {
  /** `you`, `users` and `objects` have just been updated; the value is the server's tick. */
  state: number;
  join: User;
  leave: User;
  grab: HoldEvent;
  release: HoldEvent & { reason: string };
  refused: RoomEvent & { reason: string };
  /** A joint has come to one of its stops. */
  stop: HoldEvent & { reason: 'min' | 'max' };
  socket: SocketEvent;
  unsocket: SocketEvent;
  /** A user or an object was put back: it fell out of the world, or the reason is `trapped`. */
  respawn: RoomEvent;
  /** Every event from the server, of whatever kind. */
  event: RoomEvent;
  message: Message;
  /** The server refused something, and the connection goes on. */
  error: HoldfastError;
  /** The connection has ended: with the cause, or with nothing after `close()`. */
  close: HoldfastError | undefined;
}
