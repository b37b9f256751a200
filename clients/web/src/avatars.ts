// Everyone's body: a head, a floating torso and a name for the others, and hands for all.

import type { Avatar, Room, View } from 'holdfast-client';
import * as THREE from 'three';
import { HandFigure } from './hand.js';
import { userColor, userName } from './identity.js';
import { Label } from './label.js';
import { headingOf, setPose } from './three-tools.js';

// The tracked point is between the eyes, so the skull lies behind it.
const SKULL = new THREE.SphereGeometry(1, 32, 20).scale(0.112, 0.122, 0.115).translate(0, 0, 0.05);
const VISOR = new THREE.CapsuleGeometry(0.052, 0.085, 10, 20).rotateZ(Math.PI / 2).translate(0, 0.008, -0.026);
const EYE = new THREE.CapsuleGeometry(0.009, 0.016, 4, 10).scale(1, 1, 0.4).translate(0, 0.008, -0.077);
const EARS = new THREE.CapsuleGeometry(0.042, 0.165, 8, 16).rotateZ(Math.PI / 2).translate(0, 0, 0.055);
const NECK = new THREE.Vector3(0, -0.09, 0.06);

const TORSO_LENGTH = 0.7;
const TORSO_OUTLINE = [[0, -0.7], [0.07, -0.67], [0.13, -0.52], [0.18, -0.3], [0.195, -0.17], [0.14, -0.085], [0, -0.055]];
const TORSO = new THREE.LatheGeometry(
  new THREE.SplineCurve(TORSO_OUTLINE.map(([radius, y]) => new THREE.Vector2(radius, y))).getPoints(36),
  28,
).scale(1, 1, 0.66);

const SHELL = new THREE.MeshStandardMaterial({ color: '#f2efe9', roughness: 0.45 });
const GLASS = new THREE.MeshStandardMaterial({ color: '#151a22', roughness: 0.22 });
const GLEAM = new THREE.MeshBasicMaterial({ color: '#bdf0ff' });

// Users do not block each other, and a face full of someone's head is no use to anyone.
const PERSONAL_SPACE = 0.35;

function solid(geometry: THREE.BufferGeometry, material: THREE.Material, x = 0): THREE.Mesh {
  return Object.assign(new THREE.Mesh(geometry, material).translateX(x), { castShadow: true });
}

class Figure extends THREE.Group {
  readonly #suit: THREE.MeshStandardMaterial;
  readonly #hands: [HandFigure, HandFigure];
  readonly #head = new THREE.Group();
  readonly #torso: THREE.Mesh;
  readonly #label: Label;

  constructor(id: number, name: string) {
    super();
    this.name = `user:${id}`;
    this.#suit = new THREE.MeshStandardMaterial({ color: userColor(id), roughness: 0.6 });
    this.#hands = [new HandFigure('left', this.#suit), new HandFigure('right', this.#suit)];
    this.#head.name = 'head';
    this.#head.add(solid(SKULL, SHELL), solid(VISOR, GLASS), solid(EARS, this.#suit));
    this.#head.add(solid(EYE, GLEAM, -0.034), solid(EYE, GLEAM, 0.034));
    this.#torso = solid(TORSO, this.#suit);
    this.#label = new Label(name);
    this.add(this.#head, this.#torso, this.#label, ...this.#hands);
  }

  update(avatar: Avatar, viewer: THREE.Vector3): void {
    this.#hands[0].update(avatar.left);
    this.#hands[1].update(avatar.right);
    const [head, torso] = [this.#head, this.#torso];
    setPose(head, avatar.head);
    head.visible = torso.visible = this.#label.visible = head.position.distanceTo(viewer) > PERSONAL_SPACE;
    torso.position.copy(NECK).applyQuaternion(head.quaternion).add(head.position);
    torso.rotation.y = headingOf(avatar.head);
    torso.scale.y = THREE.MathUtils.clamp((torso.position.y - avatar.feet[1] - 0.1) / TORSO_LENGTH, 0.3, 1);
    this.#label.position.copy(head.position).y += 0.27;
  }

  override dispose(): void {
    for (const part of [this.#suit, this.#label, ...this.#hands]) part.dispose();
  }
}

export class Avatars extends THREE.Group {
  readonly #figures = new Map<number, Figure>();

  constructor(private readonly room: Room) {
    super();
  }

  update(view: View): void {
    const avatars = new Map(view.users).set(this.room.id, view.you);
    for (const [id, figure] of this.#figures) {
      if (avatars.has(id)) continue;
      this.#figures.delete(id);
      figure.removeFromParent().dispose();
    }
    // Your own head is within your personal space, which leaves only your hands to be seen.
    const viewer = new THREE.Vector3().fromArray(view.you.head);
    for (const [id, avatar] of avatars) (this.#figures.get(id) ?? this.#create(id)).update(avatar, viewer);
  }

  #create(id: number): Figure {
    const figure = new Figure(id, userName(this.room.users.get(id)));
    this.#figures.set(id, figure);
    this.add(figure);
    return figure;
  }
}
