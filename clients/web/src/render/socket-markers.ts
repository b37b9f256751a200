// Shows where what you hold can be put: a bubble round each socket that would take it.

import type { Room, RoomObject, Socket, View } from 'holdfast-client';
import { matrixOf, type Prop, type Props } from 'holdfast-client/three';
import * as THREE from 'three';

const WAITING = new THREE.Color('#ffd9a0');
const READY = new THREE.Color('#5cf08a');

/** The free sockets that accept an object. */
export function socketsFor(room: Room, { name, like = name, joint }: RoomObject): Socket[] {
  if (joint) return [];
  const taken = new Set([...room.objects.values()].map(({ socket }) => socket));
  const suits = ({ accepts }: Socket) => accepts.length === 0 || accepts.includes(name) || accepts.includes(like);
  return [...room.sockets.values()].filter((socket) => !taken.has(socket.name) && suits(socket));
}

/** Whether it is near enough to snap to the socket if it is let go now. */
export function isWithin({ object, bounds }: Prop, view: View, { position, radius }: Socket): boolean {
  const place = matrixOf(view.objects.get(object.id) ?? object.pose);
  const points = [new THREE.Vector3(), bounds.getCenter(new THREE.Vector3())];
  return points.some((point) => point.applyMatrix4(place).distanceTo(new THREE.Vector3(...position)) <= radius);
}

export class SocketMarkers extends THREE.Group {
  /** By the socket's name. */
  readonly #bubbles = new Map<string, THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>>();

  constructor(
    private readonly room: Room,
    private readonly props: Props,
  ) {
    super();
    const ball = new THREE.IcosahedronGeometry(1, 6);
    for (const socket of room.sockets.values()) {
      const material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.3, depthWrite: false, toneMapped: false });
      const bubble = Object.assign(new THREE.Mesh(ball, material), { name: `socket:${socket.name}` });
      bubble.position.fromArray(socket.position);
      bubble.scale.setScalar(socket.radius);
      this.#bubbles.set(socket.name, bubble);
      this.add(bubble);
    }
  }

  update(view: View): void {
    const { left, right } = view.you;
    for (const bubble of this.#bubbles.values()) bubble.visible = false;
    for (const held of [left, right].flatMap((hand) => this.props.get(hand?.holding) ?? [])) {
      for (const socket of socketsFor(this.room, held.object)) {
        const bubble = this.#bubbles.get(socket.name)!;
        if (isWithin(held, view, socket)) bubble.material.color.copy(READY);
        else if (!bubble.visible) bubble.material.color.copy(WAITING);
        bubble.visible = true;
      }
    }
  }
}
