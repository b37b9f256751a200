export { openReplay, recordingUrl } from './open.js';
export type { Replay } from './replay.js';
export { countUntil } from './search.js';
export type { RecordedEvent, Recording, ReplayEvents, ReplayOptions } from './types.js';
