// A mesh for each user who has a body, yourself included; in a crowd, only for the nearest.

import * as THREE from 'three';
import type { Avatar, User, View } from '../index.js';
import { headingOf } from '../math.js';
import { HandMesh, type HandModels } from './hand-mesh.js';
import { Label } from './label.js';
import { guarded, setPose, stretch, type Source } from './utils.js';

// None is yellow, which stands for touching.
const COLORS = ['#2f8fc7', '#23a08c', '#a468cf', '#e5703a', '#d4527a', '#5fa53f', '#6f7de0', '#c2403a'];
const TINTS = COLORS.map((color) => new THREE.Color(color));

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

// So many of the nearest have a mesh of their own, and keep it until others are this much nearer.
const MOST_MESHES = 48;
const HYSTERESIS = 0.8;

const PLAIN_SKULL = new THREE.SphereGeometry(0.118, 10, 6).translate(0, 0, 0.05);
const PLAIN_VISOR = new THREE.CapsuleGeometry(0.056, 0.075, 2, 6).rotateZ(Math.PI / 2).translate(0, 0.002, -0.03);
const PLAIN_TORSO = new THREE.CapsuleGeometry(0.17, 0.3, 2, 8).scale(1, 1, 0.68).translate(0, -0.38, 0);
const PLAIN_HAND = new THREE.SphereGeometry(0.05, 6, 4);
const WHITE = new THREE.MeshStandardMaterial({ roughness: 0.6 });

/** Everyone else, as plain figures: four draw calls for them all. */
class Crowd extends THREE.Group {
  readonly #parts: Record<'skulls' | 'visors' | 'torsos' | 'hands', THREE.InstancedMesh>;

  constructor(readonly capacity: number) {
    super();
    const part = (name: string, geometry: THREE.BufferGeometry, material: THREE.Material, each = 1) =>
      Object.assign(new THREE.InstancedMesh(geometry, material, each * capacity), { name, frustumCulled: false });
    this.#parts = { skulls: part('skulls', PLAIN_SKULL, SHELL), visors: part('visors', PLAIN_VISOR, GLASS), torsos: part('torsos', PLAIN_TORSO, WHITE), hands: part('hands', PLAIN_HAND, WHITE, 2) };
    // A mesh that is first drawn with no colours would go on without them.
    for (const tinted of [this.#parts.torsos, this.#parts.hands]) tinted.setColorAt(0, TINTS[0]);
    this.name = 'crowd';
    this.add(...Object.values(this.#parts));
  }

  update(avatars: [number, Avatar][]): void {
    const { skulls, visors, torsos, hands } = this.#parts;
    const [head, matrix, neck] = [new THREE.Object3D(), new THREE.Matrix4(), new THREE.Vector3()];
    for (const part of Object.values(this.#parts)) part.count = 0;
    for (const [id, avatar] of avatars) {
      const tint = TINTS[(id - 1) % TINTS.length];
      setPose(head, avatar.head);
      head.updateMatrix();
      for (const part of [skulls, visors]) part.setMatrixAt(part.count++, head.matrix);
      torsos.setColorAt(torsos.count, tint);
      torsos.setMatrixAt(torsos.count++, matrix.makeRotationY(headingOf(avatar.head)).setPosition(neck.copy(NECK).applyMatrix4(head.matrix)));
      for (const hand of [avatar.left, avatar.right]) {
        if (!hand) continue;
        hands.setColorAt(hands.count, tint);
        hands.setMatrixAt(hands.count++, matrix.makeTranslation(hand.wrist[0], hand.wrist[1], hand.wrist[2]));
      }
    }
    for (const { instanceMatrix, instanceColor } of Object.values(this.#parts)) {
      instanceMatrix.needsUpdate = true;
      if (instanceColor) instanceColor.needsUpdate = true;
    }
  }

  override dispose(): void {
    for (const part of Object.values(this.#parts)) part.dispose();
  }
}

export class Avatars extends THREE.Group {
  readonly #meshes = new Map<number, AvatarMesh>();
  #crowd?: Crowd;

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
    const everyone = this.#nearestFirst([...(self ? new Map([[self.id, view.you], ...view.users]) : view.users)], viewer);
    const avatars = new Map(everyone.slice(0, MOST_MESHES));
    this.#showCrowd(everyone.slice(MOST_MESHES));
    for (const [id, mesh] of this.#meshes) {
      // After a reconnection to a room that has started afresh, an id may be someone else's.
      if (avatars.has(id) && mesh.title === this.#title(id)) continue;
      this.#meshes.delete(id);
      mesh.removeFromParent().dispose();
    }
    for (const [id, avatar] of avatars) guarded(() => (this.#meshes.get(id) ?? this.#create(id)).update(avatar, viewer));
  }

  #nearestFirst(avatars: [number, Avatar][], { x, y, z }: THREE.Vector3): [number, Avatar][] {
    if (avatars.length <= MOST_MESHES) return avatars;
    const distance = ([id, { head }]: [number, Avatar]) => Math.hypot(head[0] - x, head[1] - y, head[2] - z) * (this.#meshes.has(id) ? HYSTERESIS : 1);
    const ranked = avatars.map((entry) => ({ entry, rank: entry[0] === this.room.self?.id ? -1 : distance(entry) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
  }

  #showCrowd(avatars: [number, Avatar][]): void {
    if (avatars.length > (this.#crowd?.capacity ?? 0)) {
      this.#crowd?.removeFromParent().dispose();
      this.add((this.#crowd = new Crowd(2 * avatars.length)));
    }
    this.#crowd?.update(avatars);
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
