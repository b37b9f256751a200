export { headingOf } from '../math.js';
export { userColor, userName } from './avatars.js';
export { BONES } from './hand-mesh.js';
export { Label } from './label.js';
export { MeshLoader, type LoadOptions } from './mesh-loader.js';
export type { Prop, Props } from './props.js';
export { Sticks, thumbstick, type Stick } from './sticks.js';
export { guarded, matrixOf, meshesOf, setPose, toPose, type Source } from './utils.js';
export { World } from './world.js';
