// The messages of docs/protocol.md, and their plain codec.

import { Decoder, Encoder } from '@msgpack/msgpack';
import type { Avatar, Input, Message, Role, RoomEvent, RoomObject, Socket, User, You } from './types.js';

export const SUBPROTOCOL = 'holdfast.v1';

export interface Hello {
  type: 'hello';
  name?: string;
  token?: string;
  role?: Role;
  scene?: string;
  contact?: 'solid' | 'ghost';
}

export interface InputMessage extends Omit<Input, 'turn'> {
  type: 'input';
  seq: number;
  dt: number;
  yaw?: number;
  epoch: number;
  ack?: number;
}

export type ClientMessage =
  | Hello
  | InputMessage
  | { type: 'ack'; tick: number }
  | { type: 'message'; topic: string; data: unknown; to?: number }
  | { type: 'ping'; t: number };

export interface Welcome {
  type: 'welcome';
  id: number;
  tick_rate: number;
  send_rate: number;
  scene: { name: string; url: string };
  users: User[];
  objects: RoomObject[];
  sockets?: Socket[];
}

export type ObjectNews = Pick<RoomObject, 'id' | 'pose' | 'holders' | 'value' | 'socket'>;

export interface State {
  type: 'state';
  tick: number;
  you: Pick<You, 'seq' | 'epoch'> & Partial<You>;
  users?: (Avatar & { id: number })[];
  objects?: ObjectNews[];
}

export type EventMessage = { type: 'event'; role?: Role } & RoomEvent;

export type ServerMessage =
  | Welcome
  | State
  | EventMessage
  | ({ type: 'message' } & Message)
  | { type: 'pong'; t: number }
  | { type: 'error'; code: string; message: string; fatal: boolean; retry: boolean };

const encoder = new Encoder({ ignoreUndefined: true });
const decoder = new Decoder();

export function encode(message: ClientMessage): Uint8Array {
  return encoder.encode(message);
}

/** Throws unless the bytes are one map with a `type`. */
export function decode(bytes: ArrayBuffer): ServerMessage {
  const message = decoder.decode(bytes) as Partial<ServerMessage> | null;
  if (typeof message?.type !== 'string') throw new TypeError('it has no type');
  return message as ServerMessage;
}
