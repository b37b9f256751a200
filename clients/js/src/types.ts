// The SDK's public data. Metres, seconds and radians; right-handed, +Y up, -Z forward.

export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];
export type Pose = readonly [...Vec3, ...Quat];
export type Side = 'left' | 'right';
export type BumpSegment = 'left' | 'right' | 'front' | 'back' | 'up' | 'down';
export type Role = 'spectator' | 'participant' | 'instructor';

/** A tracked hand: x, y, z of each of the 25 WebXR joints, and optionally their 25 radii. */
export interface BareHand {
  joints: readonly number[];
  radii?: readonly number[];
}

/** A controller in WebXR's grip space. `squeeze` and `trigger` run from 0 to 1. */
export interface Controller {
  grip: Pose;
  squeeze: number;
  trigger: number;
}

/** Something that only points and selects, such as a look and a pinch. Its poses are in tracking space. */
export interface Pointer {
  /** The same from frame to frame. */
  id: number | string;
  /** It points along its -Z. */
  ray: Pose;
  /** Where the hand is, if that is known. */
  grip?: Pose;
  /** The hand that it is, if that is known. */
  side?: Side;
  /** A press ends with a frame in which this is false. One that just goes missing does nothing. */
  pressed: boolean;
}

/** What a pointer is on, and what a press does there, in world space. */
export interface Aim {
  origin: Vec3;
  point: Vec3;
  /** `turn` is with the tool that is carried. */
  action: 'take' | 'put' | 'turn' | 'teleport';
  /** What is taken, put or turned. */
  object?: number;
  /** Why it cannot be done: `range`, or any of the protocol's reasons against a teleport. */
  refusal?: string;
  pressed: boolean;
}

/** What the user does in one frame. The head and hands are in tracking space. */
export interface Input {
  head: Pose;
  left?: BareHand | Controller;
  right?: BareHand | Controller;
  /** The room makes hands and teleports of these. It needs prediction. */
  pointers?: readonly Pointer[];
  /** The system's menu has the user's input, and the hands are as they last were. */
  blurred?: boolean;
  /** Walking velocity along world X and Z. */
  move?: readonly [x: number, z: number];
  /** Turns the rig about the head by this angle, counter-clockwise seen from above. */
  turn?: number;
  /** Where in the world the feet should go. */
  teleport?: Vec3;
  /** The tracking space jumped since the last input; the user did not. */
  recenter?: boolean;
  /** Seconds since the last input, if not by the clock. Over time they may not add up to more than has passed. */
  dt?: number;
}

/** A resolved hand, in world space. */
export interface Hand {
  /** 75 numbers. A user who is far off or in a crowd may have none. */
  joints?: readonly number[];
  /** As WebXR's wrist joint: -Z toward the knuckles, and +Y out of the back of the hand. */
  wrist: Pose;
  /** Indexes of the joints that touch something. */
  touching?: readonly number[];
  /** The id of the object in this hand. */
  holding?: number;
  /** For your own hands in a view: the ids of the objects that they touch. */
  touched?: readonly number[];
}

/** A user's body, in world space. An untracked hand is absent. */
export interface Avatar {
  head: Pose;
  feet: Vec3;
  left?: Hand;
  right?: Hand;
  /** The id of the object that they stand on or climb, and so move with. */
  ground?: number;
}

/** Places tracking space in the world: `world = origin + rotateY(yaw) * tracked`. */
export interface Rig {
  origin: Vec3;
  yaw: number;
}

/** What the server last said about you. */
export interface You extends Avatar, Rig {
  /** The last input that it has applied. */
  seq: number;
  epoch: number;
  grounded: boolean;
  /** A ladder holds you up, or you have a hand on one. */
  climbing?: boolean;
  /** How far to black out the view, from 0 to 1. */
  fade: number;
  bump: readonly BumpSegment[];
}

export interface User {
  readonly id: number;
  readonly name: string;
  readonly role: Role;
  /** Absent for a spectator, and until the user's first state. */
  avatar?: Avatar;
}

/** A mesh file or a part of one, to be turned upright and then scaled. */
export interface Model {
  /** An absolute URL of a .glb, .gltf or .obj file. */
  readonly mesh: string;
  /** 'z' maps (x, y, z) to (x, z, -y). */
  readonly up: 'y' | 'z';
  readonly scale: Vec3;
  /** For an object that is part of a glTF: the index of the node to draw, with all below it. */
  readonly node?: number;
  /** With `node`: 16 numbers, column by column, to use in place of that node's and its parents' transforms. */
  readonly matrix?: readonly number[];
  /** For scenery: the indexes of the glTF nodes that are objects. Leave them out of it, and of one another, with all below them. */
  readonly omit?: readonly number[];
}

/** A hinge, a slider or a screw. `anchor` and `axis` are in the object's own frame. */
export interface Joint {
  readonly type: 'hinge' | 'slider' | 'screw';
  readonly anchor: Vec3;
  /** A rising value slides along it, or turns counter-clockwise seen from its tip. */
  readonly axis: Vec3;
  /** The stops, in radians or metres. */
  readonly min: number;
  readonly max: number;
  readonly locked: boolean;
  /** Metres by which a screw advances along `axis` in a turn. */
  readonly pitch?: number;
  /** The screw can be taken out at `max`. */
  readonly comes_out?: boolean;
  /** The value that it returns to when it is let go. */
  readonly spring?: number;
  /** Radians or metres a second. With no `spring` it is powered, and hands do not move it. */
  readonly speed?: number;
  /** The names of the objects that alone can turn it. */
  readonly tool?: readonly string[];
  /** The scene's words for its stops, such as `closed` and `open`. */
  readonly labels?: { readonly min?: string; readonly max?: string };
}

/** A socket or a zone. One with a `parent` moves with that object: `poseIn` says where to draw it. */
export interface Fixture {
  readonly name: string;
  /** As of the latest state. */
  position: Vec3;
  /** A socket with none turns each object as the scene placed that. */
  rotation?: Quat;
  /** An object's id and name, and the pose in that object's frame. */
  readonly parent?: number;
  readonly parent_name?: string;
  readonly in_parent?: Pose;
}

/** A place that keeps one object, such as a hook on a rack. */
export interface Socket extends Fixture {
  /** An object that is let go with its origin or its middle this near snaps to the socket. */
  readonly radius: number;
  /** Names of objects, or of what they are `like`. With none, it takes any that has no joint. */
  readonly accepts: readonly string[];
  /** It is where a part starts out, and is named after that part. */
  readonly part?: boolean;
  /** It is a screw's hole, and takes any screw of the same shape. */
  readonly thread?: boolean;
}

/** A named box that raises events. `position` is its middle, and `size` its whole extent. */
export interface Zone extends Fixture {
  rotation: Quat;
  readonly size: Vec3;
}

export interface RoomObject extends Model {
  readonly id: number;
  readonly name: string;
  /** For a spawned one: the name of the scene's object that it is a copy of. */
  readonly like?: string;
  /** Bounds in the object's own frame. */
  readonly min: Vec3;
  readonly max: Vec3;
  readonly joint?: Joint;
  /** It is moved by an animation of this many seconds, in place of a joint. */
  readonly animation?: { readonly duration: number; readonly loops: boolean };
  /** The id of the object that the scene makes it a part of. `carrier` says where it is now. */
  readonly parent?: number;
  /** The sockets that move with it. A copy has its own, of the same names. */
  readonly sockets?: readonly Socket[];
  /** Kilograms without its parts, if the scene gives them. */
  readonly mass?: number;
  /** It turns screws; as a `ratchet`, one way only. */
  readonly tool?: boolean;
  readonly ratchet?: boolean;
  /** Hands can pull the user along it. */
  readonly climb?: boolean;
  /** The pose in its own frame by which it sits in a socket or on a screw, if that is not its origin. */
  readonly mate?: Pose;
  /** In the world, whatever carries it. */
  pose: Pose;
  /** Several users can share a heavy one. */
  holders: readonly { user: number; hand: Side }[];
  /** A joint's angle or travel, or an animation's seconds. A screw that is out has none. */
  value?: number;
  /** The value that a powered joint is on its way to. */
  target?: number;
  /** The id of the object that it is a part of or lies on, and so moves with. */
  carrier?: number;
  /** The name of the socket that it sits in. */
  socket?: string;
  /** What it `requires` does not hold, so it cannot be taken or moved. */
  fastened?: boolean;
  /** Nothing moves it. */
  locked?: boolean;
}

/** A mesh file of the static scene, in its place. */
export interface Scenery extends Model {
  readonly position: Vec3;
  readonly rotation: Quat;
  /** The layer that it is in, but for its `nodes`. */
  readonly layer?: string;
  /** glTF nodes that are in a `layer` of their own or in none, each with all below it down to the next of them. One is there only while the layers in `also` are on too. */
  readonly nodes?: readonly { node: number; layer?: string; also?: readonly string[] }[];
}

/** The static part of a room. */
export interface Scene {
  name: string;
  world: readonly Scenery[];
  /** A solid, level rectangle that the server supplies to a scene with no floor: its middle, and its size along X and Z. */
  ground?: { position: Vec3; size: readonly [number, number] };
  spawn: readonly { position: Vec3; yaw: number }[];
  walk: { radius: number; step: number; slope: number; speed: number; teleport: number; reach: number };
  min: Vec3;
  max: Vec3;
}

/** What to draw in one frame. */
export interface View {
  /** Parent your camera to this. */
  rig: Rig;
  fade: number;
  grounded: boolean;
  climbing: boolean;
  /** The BUMP segments that touch something. */
  bump: readonly BumpSegment[];
  you: Avatar;
  /** The other users who have a body, by id. */
  users: Map<number, Avatar>;
  /** Views share this and `values` for as long as nothing in them changes. */
  objects: ReadonlyMap<number, Pose>;
  /** For each jointed or animated object, the value that goes with its pose. */
  values: ReadonlyMap<number, number>;
}

/** A point on a surface. With no `object`, that is the static scene. */
export interface Contact {
  point: Vec3;
  normal: Vec3;
  object?: number;
}

export interface RayHit extends Contact {
  distance: number;
  /** Something climbable is within 0.25 m of the point, which may have been seen between two rungs. */
  climb?: boolean;
}

/** Where a teleport would put the feet, or else the place asked for and the server's reason against it. */
export interface Landing {
  feet: Vec3;
  refusal?: string;
  /** A part of the scene there has yet to arrive, so only the server can tell. */
  missing?: boolean;
}

export interface Stats {
  /** Seconds, smoothed. 0 until the first has been measured. */
  roundTrip: number;
  /** Seconds by which others are drawn behind the newest state. */
  delay: number;
  /** Seconds by which the server's state of you is behind your inputs. It is about a round trip, and grows through a stall. */
  inputLag: number;
  bytesIn: number;
  bytesOut: number;
  /** How many states have contradicted or changed a prediction. */
  corrections: number;
  /** Metres by which the head, a hand or a held object was last moved by one. */
  lastCorrection: number;
  /** A part of the scene around you has yet to arrive, so you are where the server has you. */
  following: boolean;
}

export interface HandWorkings {
  /** 75 numbers each. A link's ray runs from its resolved joint to its tracked one. */
  tracked: readonly number[];
  resolved: readonly number[];
  contacts: readonly (Contact & { joint: number })[];
  /** The keep-contact rule held the hand in the last input, with no test. */
  kept: boolean;
}

/** What the solver works with around you, in world space. */
export interface Workings {
  /** Squares of the ground grid, and how many obstacles each lists. */
  cells: readonly { min: readonly [x: number, z: number]; size: number; obstacles: number }[];
  /** Upright boxes. Bits 0, 1 and 2 of a corner's index pick its side along the box's X, Y and Z. */
  boxes: readonly { corners: readonly Vec3[] }[];
  /** A segment that touches ends there. */
  segments: readonly { name: BumpSegment; from: Vec3; to: Vec3; touching: boolean }[];
  left?: HandWorkings;
  right?: HandWorkings;
}
