// A box of bolts as a scene file, for benchmarks of the server. Usage: node bolts.mjs FOLDER [COUNT]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Mesh } from './shapes.mjs';

/** The middle of the box's floor. The box is 16 cm along X and 13 cm along Z. */
export const BOX = [0, 1, -0.45];

/** A closed prism along Z, of `4 * sides` triangles. */
function addPrism(mesh, radius, from, to, sides) {
  const { positions, indexes } = mesh.parts.at(-1);
  const first = positions.length / 3;
  positions.push(0, 0, from, 0, 0, to);
  for (let side = 0; side < sides; side++) {
    const [x, y] = [Math.cos, Math.sin].map((wave) => radius * wave((2 * Math.PI * side) / sides));
    const [a, b] = [side, (side + 1) % sides].map((corner) => first + 2 + 2 * corner);
    positions.push(x, y, from, x, y, to);
    indexes.push(a, b, b + 1, a, b + 1, a + 1, first, b, a, first + 1, a + 1, b + 1);
  }
  return mesh;
}

/** Writes a scene of M10 x 50 bolts, which lie in layers in the box until they are pushed. Returns its path. */
export function writeBolts(folder, count = 50) {
  const bolt = addPrism(addPrism(new Mesh().part('bolt'), 0.0098, -0.0282, -0.0218, 6), 0.005, -0.0218, 0.0282, 10);
  const [wide, deep, high] = [[0.16, 0, 0], [0, 0, 0.13], [0, Math.max(0.1, count / 500), 0]];
  const at = (x, z) => [BOX[0] + x, BOX[1], BOX[2] + z];
  const box = new Mesh().part('box').sheet([-5, 0, -5], [0, 0, 10], [10, 0, 0]).sheet(at(-0.08, -0.065), deep, wide);
  box.sheet(at(-0.08, -0.065), wide, high).sheet(at(-0.08, 0.065), wide, high).sheet(at(-0.08, -0.065), deep, high).sheet(at(0.08, -0.065), deep, high);
  const objects = Array.from({ length: count }, (_, i) => ({
    name: `bolt ${i + 1}`,
    mesh: 'bolt.obj',
    push: true,
    mass: 0.04,
    position: [BOX[0] + 0.022 * ((i % 7) - 3), BOX[1] + 0.0095 + 0.018 * Math.floor(i / 14), BOX[2] + (i % 14 < 7 ? -0.031 : 0.031)],
  }));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'bolt.obj'), bolt.obj());
  writeFileSync(join(folder, 'box.obj'), box.obj());
  writeFileSync(join(folder, 'bolts.json'), JSON.stringify({ spawn: [{ position: [0, 0, 0] }], world: [{ mesh: 'box.obj' }], objects }));
  return join(folder, 'bolts.json');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(writeBolts(process.argv[2], Number(process.argv[3] ?? 50)));
