// Outlines the objects that are aimed at, touched or held.

import type { Hand, Room, View } from 'holdfast-client';
import { userColor, type Prop, type Props } from 'holdfast-client/three';
import * as THREE from 'three';
import { mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';
import { pointOf } from '../math.js';
import { verticesOf } from './vertices.js';

// Of other users' hands only the touching joints are known: an object counts if one is this near its bounds.
const TOUCH_MARGIN = 0.025;
const AIMED = new THREE.Color('white');
const TOUCHED = new THREE.Color('#ffd21f');

function touches({ touched, touching = [], joints }: Hand, prop: Prop): boolean {
  if (touched) return touched.includes(prop.object.id);
  if (!joints) return false;
  return touching.some((joint) => {
    const local = pointOf(joints, joint).sub(prop.position).applyQuaternion(prop.quaternion.clone().invert());
    return prop.bounds.distanceToPoint(local) < TOUCH_MARGIN;
  });
}

// An outline's width as an angle, and the most in metres, beyond which it would bury a thin thing.
const WIDTH = 0.005;
const MAX_WIDTH = 0.009;

/** A line round an object: the inside of a slightly larger copy, which shows only past its edges. */
class Outline extends THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial> {
  constructor(prop: Prop) {
    // With the corners joined and no hard edges, the copy grows without coming apart.
    const geometry = mergeVertices(new THREE.BufferGeometry().setFromPoints(verticesOf(prop)));
    geometry.computeVertexNormals();
    // It is not quite opaque, since through glass all of it is seen.
    super(geometry, new THREE.MeshBasicMaterial({ side: THREE.BackSide, toneMapped: false, transparent: true, opacity: 0.9 }));
    this.name = `outline:${prop.object.name}`;
    this.material.onBeforeCompile = (shader) => {
      const grow = `transformed += normal * min(${WIDTH} * length((modelViewMatrix * vec4(position, 1.0)).xyz), ${MAX_WIDTH});`;
      shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', `$&\n${grow}`);
    };
  }
}

export class Highlights extends THREE.Group {
  /** Each is made when it is first needed. */
  readonly #outlines = new Map<Prop, Outline>();

  constructor(
    private readonly room: Room,
    private readonly props: Props,
  ) {
    super();
  }

  update(view: View, aimedAt: Prop | undefined): void {
    for (const [prop, outline] of this.#outlines) {
      outline.visible = false;
      if (prop.parent) continue;
      this.#outlines.delete(prop);
      for (const part of [outline.removeFromParent().geometry, outline.material]) part.dispose();
    }
    const avatars = [[this.room.id, view.you] as const, ...view.users];
    const hands = avatars.flatMap(([user, { left, right }]) => [left, right].flatMap((hand) => (hand ? { user, hand } : [])));
    const busy = hands.filter(({ hand }) => hand.holding || hand.touching?.length);
    for (const prop of this.props.values()) {
      const holder = busy.find(({ hand }) => hand.holding === prop.object.id);
      // Lighter than the holder's suit, to stand out against it.
      if (holder) this.#show(prop, userColor(holder.user).offsetHSL(0, 0.2, 0.12));
      else if (busy.some(({ hand }) => touches(hand, prop))) this.#show(prop, TOUCHED);
      else if (prop === aimedAt) this.#show(prop, AIMED);
    }
  }

  #show(prop: Prop, color: THREE.Color): void {
    let outline = this.#outlines.get(prop);
    if (!outline) {
      this.#outlines.set(prop, (outline = new Outline(prop)));
      this.add(outline);
    }
    outline.visible = true;
    outline.material.color.copy(color);
    outline.position.copy(prop.position);
    outline.quaternion.copy(prop.quaternion);
  }
}
