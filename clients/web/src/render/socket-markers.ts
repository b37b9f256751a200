// Shows where what you hold can be put: a bubble round each socket that would take it.

import { isNearSocket, poseIn, socketsOpenTo, type Room, type RoomObject, type Socket, type View } from 'holdfast-client';
import * as THREE from 'three';
import { pointOf } from '../math.js';

const WAITING = new THREE.Color('#ffd9a0');
const READY = new THREE.Color('#5cf08a');
const BALL = new THREE.IcosahedronGeometry(1, 6);
// A part's own socket would hide the work while the part comes off. It shows once the part has been this many radii away...
const AWAY = 2;
// ...and not to someone who is farther from it than this, and so has other plans.
const OWN_SOCKET_RANGE = 2.5;
// Holes are often closer together than their radii.
const THREAD_BUBBLE = 0.02;

type Bubble = THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>;

export class SocketMarkers extends THREE.Group {
  /** Those that are shown. */
  readonly #bubbles = new Map<Socket, Bubble>();
  /** The held objects that have been away from their own sockets. */
  #away = new Set<RoomObject>();
  readonly #materials = [WAITING, READY].map((color) => new THREE.MeshBasicMaterial({ color, transparent: true, opacity: 0.3, depthWrite: false, toneMapped: false }));

  constructor(private readonly room: Room) {
    super();
    this.name = 'socket-markers';
  }

  update(view: View): void {
    const ready = this.#choose(view);
    for (const [socket, bubble] of this.#bubbles) if (!ready.has(socket) && this.#bubbles.delete(socket)) bubble.removeFromParent();
    for (const [socket, isReady] of ready) {
      const bubble = this.#bubbles.get(socket) ?? this.#create(socket);
      bubble.material = this.#materials[Number(isReady)];
      bubble.position.fromArray(poseIn(socket, view.objects));
    }
  }

  /** The sockets to show, and whether what is held would go into each if it were let go now. */
  #choose({ you, objects, values }: View): Map<Socket, boolean> {
    const [ready, away] = [new Map<Socket, boolean>(), new Set<RoomObject>()];
    for (const held of [you.left, you.right].flatMap((hand) => this.room.objects.get(hand?.holding ?? 0) ?? [])) {
      const pose = objects.get(held.id);
      if (!pose || values.has(held.id)) continue;
      const seats = socketsOpenTo(held, this.room).map((socket) => ({ socket, seat: poseIn(socket, objects), own: socket.part ?? socket.thread }));
      const atHome = seats.some(({ socket, seat, own }) => own && isNearSocket(held, pose, { ...socket, radius: AWAY * socket.radius }, seat));
      if (!atHome || this.#away.has(held)) away.add(held);
      for (const { socket, seat, own } of seats) {
        if (own && (!away.has(held) || pointOf(seat).distanceTo(pointOf(you.head)) > OWN_SOCKET_RANGE)) continue;
        ready.set(socket, ready.get(socket) === true || isNearSocket(held, pose, socket, seat));
      }
    }
    this.#away = away;
    return ready;
  }

  #create(socket: Socket): Bubble {
    const bubble = Object.assign(new THREE.Mesh(BALL, this.#materials[0]), { name: `socket:${socket.name}` });
    bubble.scale.setScalar(socket.thread ? THREAD_BUBBLE : socket.radius);
    this.#bubbles.set(socket, bubble);
    this.add(bubble);
    return bubble;
  }
}
