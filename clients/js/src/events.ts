// The SDK's public data about what happens in a room, and what an instructor can make happen.

import type { HoldfastError } from './error.js';
import type { Quat, RoomObject, Side, User, Vec3 } from './types.js';

/** Something that happened in the room. Kinds that this version does not know have this shape too. */
export interface RoomEvent {
  kind: string;
  tick: number;
  user?: number;
  name?: string;
  hand?: Side;
  object?: number;
  reason?: string;
  /** The scene's word for the stop that a joint has come to. */
  label?: string;
  /** The instructor whose command caused it. */
  by?: number;
}

/** `name` is the zone's. It is of a `user` or of an `object`. */
export type ZoneEvent = RoomEvent & { name: string };

export type ObjectEvent = RoomEvent & { object: number };
export type HoldEvent = ObjectEvent & { user: number; hand: Side };

/** `name` is the socket's. It has a `user` and a `hand` if it was one that did it. */
export type SocketEvent = ObjectEvent & { name: string };

/** `name` is the recording's id. */
export type RecordingEvent = RoomEvent & { name: string };

/** Where to put an object. It stays there until it is disturbed, unless it `falls`. */
export interface Place {
  position: Vec3;
  rotation?: Quat;
  falls?: boolean;
}

/** What an instructor can have done. `like` is the name of one of the scene's objects. */
export type Command =
  | { action: 'reset'; users?: boolean }
  | { action: 'move_user'; user: number; position: Vec3; yaw?: number }
  | { action: 'remove_user'; user: number }
  | { action: 'lock'; object: number; locked: boolean }
  | ({ action: 'spawn'; like: string; name?: string } & Place)
  | ({ action: 'move'; object: number } & (Place | { value: number }))
  | { action: 'remove'; object: number }
  | { action: 'layer'; name: string; on: boolean }
  | { action: 'record'; on: boolean };

/** A spawn has the new `object`. A joint's move has the `value` that it is at, and a powered one's also its `target`. */
export interface CommandResult {
  object?: number;
  value?: number;
  target?: number;
}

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
  /** Also when your hand was predicted to take an object, and another user had moved it away first. */
  refused: RoomEvent & { reason: string };
  /** A joint has come to one of its stops, or a powered one has `arrived` between them or is `blocked`. */
  stop: ObjectEvent & { reason: 'min' | 'max' | 'arrived' | 'blocked' };
  socket: SocketEvent;
  unsocket: SocketEvent;
  /** A user or an object was put back: it fell out of the world, or the reason is `trapped`. */
  respawn: RoomEvent;
  zone_enter: ZoneEvent;
  zone_leave: ZoneEvent;
  /** It is in `objects` now, or is so no longer. */
  added: RoomObject;
  removed: RoomObject;
  /** An instructor or an application has put a user or an object elsewhere; or a new scene has `no_room` where the user was. */
  moved: RoomEvent;
  locked: ObjectEvent;
  unlocked: ObjectEvent;
  /** `room.layers` has just changed. `name` is the layer's. */
  layer_on: RoomEvent & { name: string };
  layer_off: RoomEvent & { name: string };
  reset: RoomEvent;
  /** The room is on another scene, or a new version of its own, with the `name`. Every object has been `removed`, and the new ones `added`. */
  scene_changed: RoomEvent & { name: string };
  /** `room.recording` has just been set. A stop has no `reason` if it came while the connection was lost. */
  recording_started: RecordingEvent;
  recording_stopped: RecordingEvent;
  /** Every event from the server, of whatever kind. */
  event: RoomEvent;
  message: Message;
  /** The server refused something, and the connection goes on. */
  error: HoldfastError;
  /** One of your hands has begun to touch an object, or the scene. It is predicted, so it comes within `input`. */
  touch: { hand: Side; object?: number };
  /** The room stands still, and takes no input, until `unpause` or `disconnect`. */
  pause: HoldfastError;
  /** It runs again; the value is the server's tick. */
  unpause: number;
  /** The connection is lost, and the SDK is trying to get it back. */
  disconnect: HoldfastError;
  /** It is back. Unless `resumed`, the server had forgotten you, and you are a new user with a new `id`. */
  reconnect: { resumed: boolean };
  /** The connection has ended for good: with the cause, or with nothing after `close()`. */
  close: HoldfastError | undefined;
}
