// The hands' meshes. The build embeds them in this module, with their licence, so no page has to host or fetch them.

import left from '@webxr-input-profiles/assets/dist/profiles/generic-hand/left.glb';
import right from '@webxr-input-profiles/assets/dist/profiles/generic-hand/right.glb';

export const HAND_FILES: Record<'left' | 'right', Uint8Array<ArrayBuffer>> = { left, right };
