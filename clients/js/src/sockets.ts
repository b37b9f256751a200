import type { RoomObject, Socket } from './types.js';

/** The sockets that accept an object, and have no other in them. */
export function socketsOpenTo({ id, name, like }: RoomObject, objects: ReadonlyMap<number, RoomObject>, sockets: ReadonlyMap<string, Socket>): Socket[] {
  const suits = ({ accepts }: Socket) => accepts.length === 0 || accepts.some((each) => each === name || each === like);
  const isFree = (socket: Socket) => ![...objects.values()].some((other) => other.id !== id && other.socket === socket.name);
  return [...sockets.values()].filter((socket) => suits(socket) && isFree(socket));
}
