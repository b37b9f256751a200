// The messages of docs/protocol.md, and the codec of those that are not packed.

import { Decoder, Encoder } from '@msgpack/msgpack';
import type { Command, CommandResult, Message, RoomEvent } from '../events.js';
import type { Avatar, Role, RoomObject, Socket, User, Vec3, You, Zone } from '../types.js';

export const SUBPROTOCOL = 'holdfast.v1.packed';
const PACKED_STATE = 2;

export interface Hello {
  type: 'hello';
  name?: string;
  token?: string;
  role?: Role;
  scene?: string;
  contact?: 'solid' | 'ghost';
  resume?: string;
  scene_changes?: boolean;
}

export type ClientMessage =
  | Hello
  | { type: 'ack'; tick: number }
  | { type: 'message'; topic: string; data: unknown; to?: number }
  | ({ type: 'command'; id: number } & Command)
  | { type: 'follow'; user?: number }
  | { type: 'ping'; t: number };

/** The part of a welcome that a recording has too. */
export interface RoomListing {
  id: number;
  tick_rate: number;
  send_rate: number;
  scene: { name: string; version: string; origin: Vec3 };
  users: User[];
  objects: RoomObject[];
  sockets?: Socket[];
  zones?: Zone[];
  strength?: number;
  layers?: { name: string; on: boolean }[];
}

export interface Welcome extends RoomListing {
  type: 'welcome';
  resume: string;
  scene: RoomListing['scene'] & { url: string };
  solver: { module: string; scene: string; parts: string; version: string; objects: Uint8Array };
  recording?: string;
  fence?: number;
}

/** A state says that an object has none of these by leaving the key out. */
export const OPTIONAL_IN_STATE = ['value', 'target', 'carrier', 'socket', 'fastened'] as const;

export type ObjectUpdate = Pick<RoomObject, 'id' | 'pose' | 'holders' | (typeof OPTIONAL_IN_STATE)[number]>;

export interface State {
  type: 'state';
  tick: number;
  you: Pick<You, 'seq' | 'epoch'> & Partial<You>;
  users?: (Avatar & { id: number })[];
  objects?: ObjectUpdate[];
}

// A spectator's state has only `seq` and `epoch`.
export const SPECTATOR: You = {
  seq: 0,
  epoch: 0,
  origin: [0, 0, 0],
  yaw: 0,
  feet: [0, 0, 0],
  head: [0, 0, 0, 0, 0, 0, 1],
  grounded: false,
  fade: 0,
  bump: [],
};

export type EventMessage = { type: 'event'; role?: Role; item?: RoomObject; solver?: Uint8Array } & RoomEvent;

/** An event as applications get it. */
export function publicEvent(message: EventMessage): RoomEvent {
  const event = { ...message };
  delete event.solver;
  delete event.item;
  return event;
}

export interface Result extends CommandResult {
  type: 'result';
  id: number;
  error?: { code: string; message: string };
}

export type ServerMessage =
  | Welcome
  | { type: 'packed'; bytes: Uint8Array }
  | EventMessage
  | Result
  | ({ type: 'message' } & Message)
  | { type: 'pong'; t: number }
  | { type: 'error'; code: string; message: string; fatal: boolean; retry: boolean };

const encoder = new Encoder({ ignoreUndefined: true });
const decoder = new Decoder();

export function encode(message: ClientMessage): Uint8Array {
  return encoder.encode(message);
}

/** Throws unless the bytes are a packed state, which is left as it is, or one map with a `type`. */
export function decode(bytes: Uint8Array): ServerMessage {
  if (bytes[0] === PACKED_STATE) return { type: 'packed', bytes };
  const message = decoder.decode(bytes) as Partial<ServerMessage> | null;
  if (typeof message?.type !== 'string') throw new TypeError('it has no type');
  return message as ServerMessage;
}
