export { openReplay, recordingUrl } from './open.js';
export type { Replay } from './replay.js';
export { countUntil } from './event-list.js';
export type { RecordedEvent, Recording, ReplayEvents, ReplayOptions } from './types.js';
