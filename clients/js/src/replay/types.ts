// What the routes of docs/recording.md give, and a replay's public data. Times are seconds into the recording.

import type { HoldfastError } from '../error.js';
import type { RoomEvent } from '../events.js';
import type { RoomListing } from '../net/messages.js';
import type { Token } from '../net/token.js';
import type { Role, RoomObject, User } from '../types.js';

export interface ReplayOptions {
  /** An instructor's. A function is asked again for each request, so it can give a fresh one. */
  token?: Token;
  /** The moment to start at. */
  time?: number;
  /** Seconds that one request may take; 30 unless given. */
  timeout?: number;
}

export interface Recording {
  readonly id: string;
  readonly room: string;
  /** It is still being written, is complete, or was cut short by a crash. */
  readonly status: 'recording' | 'ended' | 'cut';
  /** Why it `ended`. */
  readonly reason?: string;
  readonly scene: string;
  /** The scene has been edited since, so things may not be where they are drawn. */
  readonly scene_changed?: boolean;
  /** A date, such as `2026-03-02T09:14:07.246Z`. */
  readonly started: string;
  readonly duration: number;
  readonly bytes: number;
}

/** The names are those of `user`, `object` and `by`. */
export interface RecordedEvent extends RoomEvent {
  time: number;
  role?: Role;
  user_name?: string;
  object_name?: string;
  by_name?: string;
}

/** The names that `Replay.on` takes, with what each listener is given. */
export interface ReplayEvents {
  /** Playing forward has passed it. A seek passes none. */
  event: RecordedEvent;
  /** Playing has come to the end, or backward to the start, and has stopped at this time. */
  end: number;
  /** A recording that was still being written has grown or ended. */
  update: Recording;
  /** Playing has met damage and goes on, or could not fetch more and has stopped; or updates have. */
  error: HoldfastError;
}

/** The room as the recording began. */
export type RecordingStart = RoomListing & { scene: { url?: string } };

export interface RecordingIndex extends Recording {
  chunks: { time: number; offset: number }[];
  welcome?: RecordingStart;
  decoder: string;
}

/** How the room differs from the recording's start, as a chunk begins. */
export interface Opening {
  type: 'opening';
  users: User[];
  removed?: number[];
  objects?: RoomObject[];
  layers?: RoomListing['layers'];
}
