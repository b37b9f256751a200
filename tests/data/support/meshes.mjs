// Reads meshes with three.js, so that the audit sees the files and not the server's idea of them.
import { readFile } from 'node:fs/promises';
import { Triangle, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';

function trianglesOf(root) {
  const triangles = [];
  root.updateMatrixWorld(true);
  root.traverse((node) => {
    if (!node.isMesh) return;
    const { index, attributes } = node.geometry;
    const corner = (i) =>
      new Vector3()
        .fromBufferAttribute(attributes.position, index ? index.getX(i) : i)
        .applyMatrix4(node.matrixWorld);
    const count = (index ?? attributes.position).count;
    for (let i = 0; i < count; i += 3) {
      triangles.push(new Triangle(corner(i), corner(i + 1), corner(i + 2)));
    }
  });
  return triangles;
}

/** The triangles of a GLB file with no textures, in world space. */
export async function readGlb(path) {
  const bytes = new Uint8Array(await readFile(path));
  const gltf = await new GLTFLoader().parseAsync(bytes.buffer, '');
  return trianglesOf(gltf.scene);
}

/** The triangles of OBJ text. With `up: 'z'`, (x, y, z) becomes (x, z, -y), as in a manifest. */
export function parseObj(text, { up = 'y' } = {}) {
  const root = new OBJLoader().parse(text);
  if (up === 'z') root.rotation.x = -Math.PI / 2;
  return trianglesOf(root);
}

/** OBJ text for upright boxes, each `{min, max}`. */
export function boxesObj(boxes) {
  const faces = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
  ];
  const lines = boxes.flatMap(({ min, max }, box) => [
    ...Array.from({ length: 8 }, (_, corner) => {
      const position = [0, 1, 2].map((axis) => ((corner >> axis) & 1 ? max : min)[axis]);
      return `v ${position.join(' ')}`;
    }),
    ...faces.map((face) => `f ${face.map((corner) => 8 * box + corner + 1).join(' ')}`),
  ]);
  return `${lines.join('\n')}\n`;
}

/** The boxes of a four-legged table that stands on the point `[x, y, z]`. */
export function tableBoxes([x, y, z], { width, depth, height }) {
  const box = (dx, dz, halfWidth, halfDepth, bottom, top) => ({
    min: [x + dx - halfWidth, y + bottom, z + dz - halfDepth],
    max: [x + dx + halfWidth, y + top, z + dz + halfDepth],
  });
  const underside = height - 0.04;
  const legs = [-1, 1].flatMap((across) =>
    [-1, 1].map((along) =>
      box(across * (width / 2 - 0.06), along * (depth / 2 - 0.06), 0.03, 0.03, 0, underside),
    ),
  );
  return [box(0, 0, width / 2, depth / 2, underside, height), ...legs];
}
