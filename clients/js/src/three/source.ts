import type { Room } from '../index.js';

/** What a world shows: a room, or a replay, which has no `self` and takes no `input`. */
export type Source = Pick<Room, 'users' | 'objects' | 'scene' | 'view'> & Partial<Pick<Room, 'self' | 'input' | 'aims'>>;
