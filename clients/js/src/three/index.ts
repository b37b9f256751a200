export { BONES } from './hand.js';
export { userColor, userName } from './identity.js';
export { Label } from './label.js';
export type { LoadOptions } from './models.js';
export type { Prop, Props } from './props.js';
export type { Source } from './source.js';
export { Sticks, thumbstick, type Stick } from './sticks.js';
export { headingOf, matrixOf, meshesOf, setPose, toPose } from './tools.js';
export { World } from './world.js';
