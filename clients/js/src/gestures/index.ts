// Gestures for an imaginary controller, as the SDK's pointers and the web client's mouse use them.

export { bring, moveJoint, wait, type Arm, type Gesture, type JointOutcome, type SpareHand } from './arm.js';
export { isButton, press } from './buttons.js';
export { isSeat, reachFor, seat, withdraw } from './parts.js';
export { isWrench, pullOut, reachForScrew, reachForWrench, turnByHand, turnWithTool } from './screws.js';
