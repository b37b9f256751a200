export { connect, roomUrl } from './connect.js';
export { HoldfastError } from './error.js';
export type * from './events.js';
export type { Room } from './room.js';
export type { ConnectOptions } from './net/session.js';
export { jointOrientations } from './skeleton.js';
export type * from './types.js';
export { controllerOf } from './xr/sources.js';
export { XRTracker } from './xr/tracker.js';
