// GLBs to upload, and a look at the process that bakes one.

import { readdirSync, readFileSync } from 'node:fs';

import { Gltf, glbOf } from '../scenes/support/gltf-builder.mjs';
import { expect } from './api.mjs';
import { eventually } from './server.mjs';

const LYING = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];

/** A floor, and a small loose plate for each name. `more` goes into the glTF's JSON, and `padding` makes it longer by so many bytes. */
export function hall({ size = 20, objects = ['plate'], more = {}, padding = 0 } = {}) {
  const floor = { mesh: 0, rotation: LYING, scale: [size, size, 1], translation: [-size / 2, 0, size / 2] };
  const plates = objects.map((name, i) => ({ name, mesh: 0, rotation: LYING, scale: [0.2, 0.2, 1], translation: [1 + i, 0.001, 1], extras: { object: true } }));
  const copyright = ''.padEnd(padding, 'a pattern whose length is prime!?....');
  return glbOf(new Gltf().with([floor, ...plates], { asset: { version: '2.0', copyright }, ...more }));
}

/** A small file with 16 million triangles. */
export function bomb() {
  const gltf = new Gltf();
  const strip = Array.from({ length: 20_000 }, (_, i) => [(i >> 1) / 100, i % 2, 0]).flat();
  gltf.json.meshes = [{ primitives: [{ mode: 5, attributes: { POSITION: gltf.accessor(strip, 'VEC3') } }] }];
  return glbOf(gltf.with(Array.from({ length: 800 }, (_, i) => ({ mesh: 0, translation: [0, 0, i / 10] }))));
}

function isBakerOf(parent, pid) {
  try {
    return new RegExp(`^\\d+ \\(holdfast-bake\\) . ${parent} `).test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The id of the server's child that is baking, if it has one. */
export const bakerOf = (server) => readdirSync('/proc').map(Number).find((pid) => pid && isBakerOf(server.pid, pid));

/** Waits for that child, and stops it where it is. */
export async function freezeBaker(server) {
  const pid = await eventually(() => bakerOf(server));
  process.kill(pid, 'SIGSTOP');
  return pid;
}

export const sceneNames = async (api) => (await expect(200, api('GET', '/scenes'))).scenes.map(({ name }) => name);

/** The bytes that a page would draw, from the document at this path. */
export async function drawnAt(server, path) {
  const url = new URL(path, server.url);
  const { world } = await (await fetch(url)).json();
  return Buffer.from(await (await fetch(new URL(world[0].mesh, url))).arrayBuffer());
}
