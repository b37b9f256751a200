// What only the instructor sees in the scene: the zones, and a box round the selected object. Their edges show through walls.

import { poseIn, type Room, type View, type Zone } from 'holdfast-client';
import { Label, matrixOf, userColor } from 'holdfast-client/three';
import * as THREE from 'three';
import { pointOf, rotationOf } from '../math.js';
import { Lines } from '../render/lines.js';
import type { Bounds } from './placement.js';

const SELECTED = new THREE.Color('#f0a24a');
// A zone often ends at a wall or a floor, in which its faces would flicker.
const INSET = 0.01;
const CUBE = new THREE.BoxGeometry();

export function zoneColor(index: number): THREE.Color {
  return userColor(index + 1).offsetHSL(0, 0.2, 0.08);
}

function cornersOf({ min, max }: Bounds, place: THREE.Matrix4): THREE.Vector3[] {
  const corner = (index: number) => pointOf([0, 1, 2].map((axis) => (index & (1 << axis) ? max : min)[axis]));
  return Array.from({ length: 8 }, (_, index) => corner(index).applyMatrix4(place));
}

function createZone({ name, size }: Zone, color: THREE.Color): THREE.Group {
  const material = new THREE.MeshBasicMaterial({ color, transparent: true, opacity: 0.14, depthWrite: false, side: THREE.DoubleSide, toneMapped: false });
  const faces = new THREE.Mesh(CUBE, material);
  faces.scale.fromArray(size.map((length) => Math.max(length - 2 * INSET, INSET)));
  const edges = new Lines(2, true);
  edges.box(cornersOf({ min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] }, new THREE.Matrix4().compose(faces.position, faces.quaternion, faces.scale)), color);
  edges.end();
  const label = Object.assign(new Label(name, 2), { renderOrder: 2 });
  Object.assign(label.material, { depthTest: false, sizeAttenuation: false });
  label.scale.multiplyScalar(0.35);
  label.position.y = size[1] / 2;
  label.center.y = 1.2;
  // The box turns with the zone, and the label stays above it.
  return Object.assign(new THREE.Group(), { name: `zone:${name}` }).add(new THREE.Group().add(faces, edges), label);
}

export class Markers extends THREE.Group {
  /** The id of the object to draw a box round. */
  selected?: number;
  /** The instructor wants the zones shown whichever tab is open. */
  keepsZones = false;
  readonly #zones = Object.assign(new THREE.Group(), { name: 'zones', visible: false });
  readonly #box = Object.assign(new Lines(2.5, true), { name: 'selected' });

  constructor(private readonly room: Room) {
    super();
    this.add(this.#zones, this.#box);
    room.on('scene_changed', () => this.showZones(this.#zones.clear().visible));
  }

  showZones(shown: boolean): void {
    this.#zones.visible = shown;
    if (!shown || this.#zones.children.length > 0) return;
    [...this.room.zones.values()].forEach((zone, index) => this.#zones.add(createZone(zone, zoneColor(index))));
  }

  update(view: View): void {
    if (this.#zones.visible) this.#placeZones(view);
    const object = this.room.objects.get(this.selected ?? 0);
    this.#box.visible = object !== undefined;
    if (!object) return;
    const pose = view.objects.get(object.id) ?? object.pose;
    this.#box.begin(pointOf(pose));
    this.#box.box(cornersOf(object, matrixOf(pose)), SELECTED);
    this.#box.end();
  }

  #placeZones(view: View): void {
    [...this.room.zones.values()].forEach((zone, index) => {
      const [marker, pose] = [this.#zones.children[index], poseIn(zone, view.objects)];
      marker.visible = !zone.parent || view.objects.has(zone.parent);
      marker.position.fromArray(pose);
      marker.children[0].quaternion.copy(rotationOf(pose));
    });
  }
}
