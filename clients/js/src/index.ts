export { connect, roomUrl, type ConnectOptions } from './connect.js';
export { HoldfastError } from './error.js';
export type { Room } from './room.js';
export type * from './types.js';
export { XRTracker } from './xr.js';
