// The packed codec as docs/packed-protocol.md gives it, sharing nothing with the server's. Like a client from before
// machines, it knows nothing of a state's tail: packed-tail.mjs reads that.
import { Quaternion, Vector3 } from 'three';

const SIDES = ['left', 'right'];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const plus = (a, b) => a.map((value, i) => value + b[i]);
const scaled = (numbers, unit) => numbers.map((value) => value * unit);
const unit = (q) => new Quaternion(...q).normalize().toArray();
const placed = (position, rotation, local) => plus(position, new Vector3(...local).applyQuaternion(new Quaternion(...rotation)).toArray());
const setBits = (mask, count) => times(count, (i) => i).filter((i) => mask & (1 << i));
const startsFinger = (joint) => joint === 1 || joint % 5 === 0;

export class Bits {
  at = 0;
  constructor(bytes) {
    this.bytes = bytes;
  }
  u(width) {
    let value = 0;
    for (let i = 0; i < width; i++, this.at++) value += ((this.bytes[this.at >> 3] >> (this.at & 7)) & 1) * 2 ** i;
    if (this.at > 8 * this.bytes.length) throw new Error('the state is cut short');
    return value;
  }
  floats(count) {
    return [...new Float32Array(Uint32Array.from(times(count, () => this.u(32))).buffer)];
  }
  count() {
    const low = this.u(7);
    return this.u(1) ? low + 128 * this.count() : low;
  }
  whole(k) {
    let zeros = 0;
    while (!this.u(1)) zeros++;
    return 2 ** (zeros + k) + this.u(zeros + k) - 2 ** k;
  }
  signed(k) {
    const folded = this.whole(k);
    return folded % 2 ? -(folded + 1) / 2 : folded / 2;
  }
  three(k) {
    return times(3, () => this.signed(k));
  }
  quaternion(width) {
    return unit(times(4, () => (this.u(width) << (32 - width)) >> (32 - width)));
  }
  align() {
    this.at = (this.at + 7) & ~7;
  }
}

function wholeTrack(bits, size) {
  return times(size, () => ({ value: bits.signed(9), change: bits.signed(1) }));
}

function advance(bits, track) {
  const speed = track.reduce((sum, { change }) => sum + Math.abs(change), 0);
  const k = Math.min(8, Math.floor(Math.log2(1 + Math.floor(speed / 8))));
  const surprised = bits.u(1);
  for (const number of track) {
    number.change = Math.trunc((3 * number.change) / 4) + (surprised ? bits.signed(k) : 0);
    number.value += number.change;
  }
}

function contacts(bits) {
  return { touching: bits.u(1) ? bits.u(25) : 0, holding: bits.whole(0) };
}

function wholeHand(bits) {
  const hand = { ...contacts(bits), position: wholeTrack(bits, 3), rotation: wholeTrack(bits, 4), shape: [[0, 0, 0]] };
  for (let joint = 1; joint < 25; joint++) hand.shape.push(plus(hand.shape[startsFinger(joint) ? 0 : joint - 1], bits.three(4)));
  return hand;
}

function handDelta(bits, hand) {
  if (bits.u(1)) Object.assign(hand, contacts(bits));
  advance(bits, hand.position);
  advance(bits, hand.rotation);
  let moved;
  for (let joint = 1; joint < 25; joint++) {
    if (startsFinger(joint)) moved = bits.u(1) ? [0, 0, 0] : undefined;
    if (moved && bits.u(1)) moved = plus(moved, bits.three(0));
    if (moved) hand.shape[joint] = plus(hand.shape[joint], moved);
  }
  return hand;
}

function readTracks(bits, known) {
  const tracks = known ?? { position: wholeTrack(bits, 3), rotation: wholeTrack(bits, 4), feet: wholeTrack(bits, 3) };
  if (known) for (const track of [tracks.position, tracks.rotation, tracks.feet]) advance(bits, track);
  for (const side of SIDES) tracks[side] = bits.u(1) ? (tracks[side] ? handDelta(bits, tracks[side]) : wholeHand(bits)) : undefined;
  return tracks;
}

const valuesOf = (track) => track.map(({ value }) => value);
const holdingOf = (holding) => (holding ? { holding } : {});

/** Decodes the states of one connection into the plain protocol's maps. */
export class PackedDecoder {
  #tick = 0;
  #avatars = new Map();
  /** The bytes that the last state had after all that was read. */
  unread;

  /** `id` and `origin` are from the welcome. */
  constructor(id, origin) {
    Object.assign(this, { id, origin });
  }

  #world = (numbers) => [...plus(this.origin, numbers), ...numbers.slice(3)];

  #show(tracks) {
    const head = scaled(valuesOf(tracks.position), 0.001);
    const feet = plus(scaled(valuesOf(tracks.feet), 0.001), [head[0], 0, head[2]]);
    const avatar = { head: this.#world([...head, ...unit(valuesOf(tracks.rotation))]), feet: this.#world(feet) };
    for (const side of SIDES.filter((each) => tracks[each])) {
      const { position, rotation, shape, touching, holding } = tracks[side];
      const wrist = this.#world(scaled(valuesOf(position), 0.001));
      const joints = shape.flatMap((local) => placed(wrist, unit(valuesOf(rotation)), scaled(local, 0.002)));
      avatar[side] = { joints, touching: setBits(touching, 25), ...holdingOf(holding) };
    }
    return avatar;
  }

  #lowDetail(bits) {
    const at = this.#world(scaled(bits.three(10), 0.008));
    const beside = () => plus(at, scaled(bits.three(6), 0.008));
    const avatar = { head: [...at, ...bits.quaternion(7)], feet: beside() };
    for (const side of SIDES) {
      if (bits.u(1)) avatar[side] = { ...holdingOf(bits.whole(0)), wrist: [...beside(), ...bits.quaternion(7)], touching: [] };
    }
    return avatar;
  }

  #you(bits) {
    const you = { seq: bits.count(), epoch: bits.count() };
    const flags = bits.u(8);
    if (!(flags & 1)) return { you, stopped: [] };
    const touches = bits.u(8);
    const bump = setBits(touches, 6).map((i) => [...SIDES, 'front', 'back', 'up', 'down'][i]);
    const [x, z, yaw, ...feet] = bits.floats(7);
    const head = this.#world(bits.floats(7));
    const [fade = 0] = bits.floats(flags & 4 ? 1 : 0);
    bits.floats(flags & 8 ? 1 : 0);
    const stopped = SIDES.filter((_, i) => flags & (16 << i)).map((side) => {
      const palm = this.#world(bits.floats(7));
      return [side, times(25, () => placed(palm.slice(0, 3), palm.slice(3), bits.floats(3))).flat()];
    });
    const origin = this.#world([x, feet[1], z]);
    times(flags & 64 ? bits.count() : 0, () => bits.u(8));
    const body = { origin, yaw, grounded: Boolean(flags & 2), ...(touches & 64 && { climbing: true }), fade, bump, head, feet: this.#world(feet.slice(0, 3)) };
    return { you: { ...you, ...body }, stopped, raised: flags & 128 };
  }

  #users(bits) {
    const avatars = new Map();
    let id = 0;
    const users = times(bits.count(), () => {
      const entry = bits.count();
      const kind = entry & 3;
      id += entry >> 2;
      if (kind === 0 && !this.#avatars.has(id)) throw new Error(`a delta for user ${id}, who has had no keyframe`);
      if (kind < 2) avatars.set(id, readTracks(bits, kind === 0 ? this.#avatars.get(id) : undefined));
      const avatar = kind < 2 ? this.#show(avatars.get(id)) : this.#lowDetail(bits);
      bits.align();
      return { id, ...avatar };
    });
    this.#avatars = avatars;
    return users;
  }

  #object(bits) {
    const id = bits.count();
    const flags = bits.u(8);
    const pose = this.#world(bits.floats(7));
    const user = flags & 3 ? bits.count() : 0;
    const object = { id, pose, holders: setBits(flags, 2).map((i) => ({ user, hand: SIDES[i] })) };
    if (flags & 4) [object.value] = bits.floats(1);
    if (flags & 8) object.socket = new TextDecoder().decode(Uint8Array.from(times(bits.count(), () => bits.u(8))));
    return object;
  }

  decode(bytes) {
    const bits = new Bits(bytes.subarray(1));
    this.#tick += bits.count();
    const { you, stopped, raised } = this.#you(bits);
    const everyone = this.#users(bits);
    const own = everyone.find(({ id }) => id === this.id) ?? {};
    for (const side of SIDES.filter((each) => own[each])) you[side] = own[side];
    for (const [side, joints] of stopped) you[side].joints = joints;
    const objects = times(bits.count(), () => this.#object(bits));
    if (raised) you.origin[1] = this.origin[1] + bits.floats(1)[0];
    this.unread = bits.bytes.subarray(bits.at / 8);
    return { type: 'state', tick: this.#tick, you, users: everyone.filter((user) => user !== own), objects };
  }
}

/** Encodes a plain `input` map. */
export function encodeInput(input) {
  const bits = [];
  const u = (width, value) => bits.push(...times(width, (i) => (value >> i) & 1));
  const raw = (array) => new Uint8Array(array.buffer).forEach((byte) => u(8, byte));
  const f32 = (numbers) => raw(Float32Array.from(numbers));
  const count = (value) => (value < 128 ? u(8, value) : (u(8, (value % 128) + 128), count(Math.floor(value / 128))));
  const pose = (numbers) => (f32(numbers.slice(0, 3)), numbers.slice(3).forEach((part) => u(16, Math.round(part * 32767))));
  const form = (hand) => (!hand ? 0 : hand.grip ? 3 : hand.radii ? 2 : 1);
  const given = ['yaw', 'move', 'teleport', 'recenter', 'epoch', 'ack'].map((key) => input[key] !== undefined);

  u(8, 1);
  [...given, false, false].forEach((flag) => u(1, flag));
  u(8, form(input.left) + 4 * form(input.right));
  count(input.seq);
  f32([input.dt]);
  pose(input.head);
  f32([input.yaw ?? [], input.move ?? []].flat());
  raw(Float64Array.from(input.teleport ?? []));
  [input.epoch ?? [], input.ack ?? []].flat().forEach((value) => count(value));
  for (const { grip, squeeze, trigger, joints, radii = [] } of SIDES.flatMap((side) => input[side] ?? [])) {
    if (grip) {
      pose(grip);
      [squeeze, trigger].forEach((share) => u(8, Math.round(share * 255)));
      continue;
    }
    f32(joints.slice(0, 3));
    joints.slice(3).forEach((value, i) => u(12, Math.round((value - joints[i % 3]) / 0.00025)));
    radii.forEach((radius) => u(8, Math.round(radius / 0.000125)));
  }
  return Uint8Array.from(times(bits.length / 8, (i) => bits.slice(8 * i, 8 * i + 8).reduceRight((byte, bit) => 2 * byte + bit)));
}
