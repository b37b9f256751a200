// A mesh for each user who has a body, yourself included.

import * as THREE from 'three';
import type { Avatar, User, View } from '../index.js';
import { headingOf } from '../math.js';
import { HandMesh, type HandModels } from './hand-mesh.js';
import { Label } from './label.js';
import { guarded, setPose, stretch, type Source } from './utils.js';

// None is yellow, which stands for touching.
const COLORS = ['#2f8fc7', '#23a08c', '#a468cf', '#e5703a', '#d4527a', '#5fa53f', '#6f7de0', '#c2403a'];

/** The same for everyone in the room. */
export function userColor(id: number): THREE.Color {
  return new THREE.Color(COLORS[(id - 1) % COLORS.length]);
}

export function userName(user: User | undefined): string {
  return user ? user.name.trim() || `Guest ${user.id}` : 'Someone';
}

// The tracked point is between the eyes, so the skull lies behind it.
const SKULL = new THREE.SphereGeometry(1, 32, 20).scale(0.118, 0.12, 0.115).translate(0, 0, 0.05);
const VISOR = new THREE.CapsuleGeometry(0.056, 0.075, 10, 20).rotateZ(Math.PI / 2).translate(0, 0.002, -0.03);
const EYE = new THREE.CapsuleGeometry(0.009, 0.016, 4, 10).scale(1, 1, 0.4).translate(0, 0.002, -0.085);
const EARS = new THREE.CapsuleGeometry(0.042, 0.175, 8, 16).rotateZ(Math.PI / 2).translate(0, 0, 0.055);
const NECK = new THREE.Vector3(0, -0.08, 0.06);

/** A part of the torso, from radii and heights below the neck, listed from the bottom up. */
function lathe(...outline: [radius: number, y: number][]): THREE.BufferGeometry {
  const curve = new THREE.SplineCurve(outline.map((point) => new THREE.Vector2(...point)));
  return new THREE.LatheGeometry(curve.getPoints(24), 28).scale(1, 1, 0.68);
}

const TORSO_LENGTH = 0.72;
const CHEST = lathe([0, -0.47], [0.13, -0.45], [0.16, -0.34], [0.178, -0.19], [0.14, -0.095], [0, -0.06]);
const HIPS = lathe([0, -TORSO_LENGTH], [0.05, -0.69], [0.1, -0.58], [0.13, -0.46], [0, -0.42]);
const COLLAR = new THREE.CylinderGeometry(0.045, 0.06, 0.09, 20).translate(0, -0.04, 0);
const BADGE = new THREE.CapsuleGeometry(0.016, 0.06, 4, 10).rotateZ(Math.PI / 2).translate(0, -0.21, -0.113);

const SHOULDER = new THREE.Vector3(0.185, -0.155, 0);
const ARM_BONE = 0.29;
const UPPER_ARM = new THREE.CylinderGeometry(0.036, 0.046, 1, 16, 1, true).translate(0, 0.5, 0);
const FOREARM = new THREE.CylinderGeometry(0.026, 0.035, 1, 16).translate(0, 0.5, 0);
const SHOULDER_BALL = new THREE.SphereGeometry(0.056, 20, 14);
const ELBOW_BALL = new THREE.SphereGeometry(0.043, 20, 14);

const SHELL = new THREE.MeshStandardMaterial({ color: '#f2efe9', roughness: 0.45 });
const TRIM = new THREE.MeshStandardMaterial({ color: '#39424f', roughness: 0.6 });
const GLASS = new THREE.MeshStandardMaterial({ color: '#151a22', roughness: 0.3 });
const EYE_MATERIAL = new THREE.MeshBasicMaterial({ color: '#bdf0ff' });

// Users do not block each other, and a face full of someone's head is no use to anyone.
const PERSONAL_SPACE = 0.35;

function shadowCaster(geometry: THREE.BufferGeometry, material: THREE.Material, x = 0): THREE.Mesh {
  return Object.assign(new THREE.Mesh(geometry, material).translateX(x), { castShadow: true });
}

/** Hangs from the torso, and stretches when the hand is farther than an arm can go. */
class Arm extends THREE.Group {
  readonly #upper: THREE.Mesh;
  readonly #elbow = shadowCaster(ELBOW_BALL, TRIM);
  readonly #forearm: THREE.Mesh;

  /** `side` is -1 for the left and 1 for the right. */
  constructor(
    private readonly side: number,
    suit: THREE.Material,
  ) {
    super();
    this.#upper = shadowCaster(UPPER_ARM, suit);
    this.#forearm = shadowCaster(FOREARM, suit);
    this.position.copy(SHOULDER).x *= side;
    this.add(shadowCaster(SHOULDER_BALL, SHELL), this.#upper, this.#elbow, this.#forearm);
  }

  /** `wrist` is in the torso's frame. Without one, the arm hangs. */
  update(wrist: THREE.Vector3 | undefined): void {
    const end = wrist?.sub(this.position) ?? new THREE.Vector3(0.05 * this.side, -0.55, -0.06);
    const slack = Math.sqrt(Math.max(0, ARM_BONE ** 2 - end.lengthSq() / 4));
    const elbow = this.#elbow.position.set(0.5 * this.side, -1, 0.6).projectOnPlane(end).setLength(slack);
    elbow.addScaledVector(end, 0.5);
    stretch(this.#upper, new THREE.Vector3(), elbow);
    stretch(this.#forearm, elbow, end);
  }
}

/** One user's body. Only the head and hands are tracked; the torso and arms are estimated from them. */
class AvatarMesh extends THREE.Group {
  readonly #suit: THREE.MeshStandardMaterial;
  readonly #hands: HandMesh[];
  readonly #arms: Arm[];
  readonly #head = new THREE.Group();
  readonly #torso = new THREE.Group();
  readonly #hips = shadowCaster(HIPS, TRIM);
  readonly #label: Label;

  constructor(
    readonly title: string,
    color: THREE.Color,
    models: HandModels,
  ) {
    super();
    this.#suit = new THREE.MeshStandardMaterial({ color, roughness: 0.6 });
    this.#hands = [new HandMesh(models.left, color), new HandMesh(models.right, color)];
    this.#arms = [new Arm(-1, this.#suit), new Arm(1, this.#suit)];
    this.#label = new Label(title);
    this.#label.name = 'name';
    this.#head.name = 'head';
    this.#head.add(shadowCaster(SKULL, SHELL), shadowCaster(VISOR, GLASS), shadowCaster(EARS, this.#suit));
    this.#head.add(shadowCaster(EYE, EYE_MATERIAL, -0.032), shadowCaster(EYE, EYE_MATERIAL, 0.032));
    this.#torso.add(shadowCaster(CHEST, this.#suit), shadowCaster(COLLAR, TRIM), shadowCaster(BADGE, SHELL), this.#hips);
    this.add(this.#head, this.#torso.add(...this.#arms), this.#label, ...this.#hands);
  }

  update(avatar: Avatar, viewer: THREE.Vector3): void {
    const [head, torso] = [this.#head, this.#torso];
    setPose(head, avatar.head);
    head.visible = torso.visible = this.#label.visible = head.position.distanceTo(viewer) > PERSONAL_SPACE;
    torso.position.copy(NECK).applyQuaternion(head.quaternion).add(head.position);
    torso.rotation.y = headingOf(avatar.head);
    this.#hips.visible = torso.position.y - avatar.feet[1] > TORSO_LENGTH;
    this.#label.position.copy(head.position).y += 0.26;

    const unturn = torso.quaternion.clone().invert();
    [avatar.left, avatar.right].forEach((hand, side) => {
      this.#hands[side].update(hand);
      this.#arms[side].update(hand && this.#hands[side].position.clone().sub(torso.position).applyQuaternion(unturn));
    });
  }

  override dispose(): void {
    for (const part of [this.#suit, this.#label, ...this.#hands]) part.dispose();
  }
}

export class Avatars extends THREE.Group {
  readonly #meshes = new Map<number, AvatarMesh>();

  constructor(
    private readonly room: Source,
    private readonly hands: HandModels,
  ) {
    super();
  }

  /** A head that is at the `viewer` is not drawn, which leaves only your hands to be seen of yourself. */
  update(view: View, viewer: THREE.Vector3): void {
    const { self } = this.room;
    // A view from somewhere else than your own eyes may have you among its users.
    const avatars = self ? new Map([[self.id, view.you], ...view.users]) : view.users;
    for (const [id, mesh] of this.#meshes) {
      // After a reconnection to a room that has started afresh, an id may be someone else's.
      if (avatars.has(id) && mesh.title === this.#title(id)) continue;
      this.#meshes.delete(id);
      mesh.removeFromParent().dispose();
    }
    for (const [id, avatar] of avatars) guarded(() => (this.#meshes.get(id) ?? this.#create(id)).update(avatar, viewer));
  }

  #title(id: number): string {
    return userName(id === this.room.self?.id ? this.room.self : this.room.users.get(id));
  }

  #create(id: number): AvatarMesh {
    const mesh = new AvatarMesh(this.#title(id), userColor(id), this.hands);
    mesh.name = `user:${id}`;
    this.#meshes.set(id, mesh);
    this.add(mesh);
    return mesh;
  }
}
