// What is drawn is what is solid: for each of these files, the three.js adapter and the solver have the same
// triangles, and those are where the file means them to be.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { MeshoptEncoder } from 'meshoptimizer';
import { Box3, ClampToEdgeWrapping, FrontSide, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { near } from '../support/sdk.mjs';
import { seeded } from '../support/seeded.mjs';
import { startServer } from '../support/server.mjs';
import { sceneFolder } from '../support/server-scenes.mjs';
import { assertDrawnIsSolid, assertSameSurface, drawnCorners, solidOf, worldOf } from './support/drawn.mjs';
import { glbOf, Gltf, tgaOf, WALL } from './support/gltf-builder.mjs';

await MeshoptEncoder.ready;

const scenes = [];
/** `make` takes a glTF with a wall, and gives the files, of which the first is the mesh. `max` is where all that is drawn ends. */
function scene(title, max, make, check) {
  const files = make(new Gltf());
  const id = String(scenes.push({ files: files.asset ? { 'a.gltf': files } : files }) - 1);
  test(title, async (t) => {
    const world = await worldOf(t, server, id);
    assertDrawnIsSolid(world, await solidOf(folder.path(`${id}.json`)));
    const corners = [world.scenery, world.props].flatMap((group) => drawnCorners(group));
    near(new Box3().setFromArray(corners).max.toArray(), max, 1e-3);
    await check?.(world, { corners, files });
  });
}

const each = (make) => WALL.flatMap((_, i) => (i % 3 ? [] : make(WALL[i], WALL[i + 1])));
const scaling = (size) => [size, 0, 0, 0, 0, size, 0, 0, 0, 0, size, 0, 0, 0, 0, 1];
const meshIn = (world) => world.scenery.getObjectByProperty('isMesh', true);
const lightsOn = (world) => world.getObjectsByProperty('isLight', true).filter(({ visible }) => visible);

/** three.js's own skinning and morphing are a second opinion. */
async function agreesWithThree(world, { corners, files }) {
  const { scene: root } = await new GLTFLoader().parseAsync(JSON.stringify(files), '');
  root.updateMatrixWorld();
  assertSameSurface(drawnCorners(root), corners, "three.js's own");
}

// ---- Skins and morph targets

/** The wall's foot is on joint 0 and its top on joint 1. */
function bind(gltf, joints, inverses) {
  gltf.wall.attributes.JOINTS_0 = gltf.accessor(new Uint8Array(each((x, y) => [y, 0, 0, 0])), 'VEC4');
  gltf.wall.attributes.WEIGHTS_0 = gltf.accessor(each(() => [1, 0, 0, 0]), 'VEC4');
  gltf.json.skins = [{ joints, inverseBindMatrices: inverses && gltf.accessor(inverses, 'MAT4') }];
}

function figure(gltf, extras) {
  bind(gltf, [2, 3], [...scaling(100), ...scaling(100)]);
  return gltf.with([{ scale: [0.01, 0.01, 0.01], children: [1, 2] }, { mesh: 0, skin: 0, extras }, { children: [3] }, { translation: [0, 80, 0] }]);
}

scene('a figure under an armature scaled by 0.01 is 1.8 m tall', [1, 1.8, 0], (gltf) => figure(gltf), agreesWithThree);
scene('and so it is as an object', [1, 1.8, 0], (gltf) => figure(gltf, { mass: 70 }), agreesWithThree);

scene('one mesh takes the pose of each skin, and stays as it is without one', [6, 3, 0], (gltf) => {
  bind(gltf, [3, 4]);
  gltf.json.skins.push({ joints: [4, 4] });
  return gltf.with([{ mesh: 0, skin: 0 }, { mesh: 0, skin: 1, translation: [9, 9, 9] }, { mesh: 0, translation: [5, 0, 0] }, {}, { translation: [0, 2, 0] }]);
});

scene('a second set of weights counts, and weights are shares', [1, 2, 0], (gltf) => {
  bind(gltf, [1, 1, 2]);
  gltf.wall.attributes.JOINTS_1 = gltf.accessor(new Uint16Array(each(() => [0, 2, 0, 0])), 'VEC4');
  gltf.wall.attributes.WEIGHTS_1 = gltf.accessor(new Uint8Array(each(() => [0, 255, 0, 0])), 'VEC4', { normalized: true });
  return gltf.with([{ mesh: 0, skin: 0 }, {}, { translation: [0, 2, 0] }]);
});

scene('a skin in Draco', [1, 3, 0], (gltf) => {
  bind(gltf, [1, 2]);
  // A sequential mesh of 2 faces and 6 points, and three raw attributes: its kind, type, width, flag and id for each.
  const head = [...Buffer.from('DRACO'), 2, 2, 1, 0, 0, 0, 2, 6, 1, 0, 1, 2, 3, 4, 5, 1, 3, 0, 9, 3, 0, 0, 4, 2, 4, 0, 1, 4, 9, 4, 0, 2, 0, 0, 0];
  const bufferView = gltf.view(Buffer.concat([Buffer.from(head), ...[0, 1, 2].map((buffer) => gltf.detach(buffer, undefined))]));
  for (const accessor of gltf.json.accessors) delete accessor.bufferView;
  gltf.wall.extensions = { KHR_draco_mesh_compression: { bufferView, attributes: { POSITION: 0, JOINTS_0: 1, WEIGHTS_0: 2 } } };
  return gltf.with([{ mesh: 0, skin: 0 }, {}, { translation: [0, 2, 0] }]);
});

function addTargets(gltf, weights) {
  const moves = (move) => ({ POSITION: gltf.accessor(each(move), 'VEC3', { min: [0, 0, 0], max: [4, 4, 4] }) });
  gltf.wall.targets = [moves((x, y) => [0, 2 * y, 0]), moves((x) => [0, 0, 4 * x])];
  gltf.json.meshes[0].weights = weights;
}

scene("a mesh's default weights, and a node's own", [3, 2, 1], (gltf) => {
  addTargets(gltf, [0.5, 0]);
  return gltf.with([{ mesh: 0 }, { mesh: 0, weights: [0, 0.25], translation: [2, 0, 0] }, { mesh: 0, weights: [-0.25, 0], extras: { mass: 1 } }]);
}, agreesWithThree);

scene('targets apply before the skin, and one with no positions moves nothing', [2, 6, 0], (gltf) => {
  addTargets(gltf, [1, 1]);
  gltf.wall.targets[1] = { NORMAL: 0 };
  bind(gltf, [1, 1]);
  return gltf.with([{ mesh: 0, skin: 0 }, { scale: [2, 2, 2] }]);
});

// ---- Nodes

const instanced = (attributes) => ({ EXT_mesh_gpu_instancing: { attributes } });

scene('instances: morphed, mirrored, beside lines, and of a mesh that others use too', [7, 2, 3], (gltf) => {
  addTargets(gltf, [0.5, 0]);
  gltf.json.meshes[0].primitives.push({ attributes: { POSITION: 0 }, mode: 1 });
  const extensions = instanced({ TRANSLATION: gltf.accessor([3, 0, 0, 7, 0, 0], 'VEC3'), SCALE: gltf.accessor([1, 1, 1, -1, 1, 1], 'VEC3') });
  return gltf.with([{ mesh: 0, extensions }, { mesh: 0, translation: [0, 0, 3] }]);
});

const lamp = (light) => ({ KHR_lights_punctual: { light } });
const lamps = (...lights) => ({ extensions: { KHR_lights_punctual: { lights } } });

scene('meshes on and under lights and cameras, broken or not', [1, 1, 4], (gltf) => {
  const above = [{ extensions: lamp(0) }, { extensions: lamp(1) }, { camera: 0, mesh: 0 }, { camera: 1 }];
  const nodes = [...above.map((node, i) => ({ ...node, children: [4 + i] })), ...above.map((_, i) => ({ mesh: 0, translation: [0, 0, 1 + i] }))];
  return gltf.with(nodes, { ...lamps({ type: 'point' }, { type: 'area' }), cameras: [{ type: 'perspective', perspective: { yfov: 1, znear: 1 } }, { type: 'fisheye' }] });
});

const visible = (flag) => ({ KHR_node_visibility: { visible: flag } });

scene('a hidden node is neither drawn nor solid, whatever is below it', [1, 1, 0], (gltf) => {
  const below = [{ extensions: { ...visible(true), ...lamp(0) } }, { extras: { mass: 1 } }, { extras: { layer: 'own' } }];
  return gltf.with([{ mesh: 0, extensions: visible(true) }, { mesh: 0, translation: [5, 0, 0], extensions: visible(false), children: [2, 3, 4] }, ...below.map((node) => ({ mesh: 0, ...node }))], lamps({ type: 'point' }));
}, (world) => assert.deepEqual(lightsOn(world), []));

scene('a matrix that shears, and a rotation that is not of unit length', [3, 1, 0], (gltf) =>
  gltf.with([{ mesh: 0, matrix: [1, 0, 0, 0, 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }, { mesh: 0, rotation: [0, 0, 3, 3] }]));

scene("extras are kept, and another tool's pivot moves nothing", [2, 1, 0], (gltf) => {
  gltf.json.meshes[0].extras = { maker: 'mesh' };
  const nodes = [{ name: 'pump 1', extras: { pivot: [5, 5, 5], layer: 'plant', gltfNode: 'mine' }, children: [1, 2] }, { name: 'case', mesh: 0, translation: [1, 0, 0] }, { name: 'lid', mesh: 0, extras: { mass: 1, tag: { id: 7 } } }];
  return gltf.with(nodes, { scenes: [{ nodes: [0], extras: { layer: 'ground' } }] });
}, (world) => {
  assert.deepEqual(world.getObjectByName('pump_1').userData, { name: 'pump 1', pivot: [5, 5, 5], layer: 'plant', gltfNode: 'mine' });
  assert.deepEqual(world.getObjectByName('case').userData, { name: 'case', maker: 'mesh' });
  assert.deepEqual(world.props.getObjectByName('lid').userData, { name: 'lid', maker: 'mesh', mass: 1, tag: { id: 7 } });
  assert.deepEqual(world.scenery.children[0].children[0].children[0].userData, { layer: 'ground' });
});

// ---- Files

for (const name of ['pump #2.bin', 'scale 50%.bin', 'what?.bin', 'a+b & c;d=e.bin', "l'été [1] 泵.bin", 'a:b.bin', 'deep/100%/x.bin']) {
  for (const uri of new Set([name, name.split('/').map(encodeURIComponent).join('/'), `.\\${name.replaceAll('/', '\\')}`])) {
    scene(`a buffer named ${uri}`, [1, 1, 0], (gltf) => {
      const bytes = gltf.detach(0, uri);
      return { [`${name.split('/').at(-1)}.gltf`]: gltf.with(), [name]: bytes };
    });
  }
}

const marked = (gltf) => `\uFEFF${JSON.stringify(gltf.with())}`;
const SAVED_AS = {
  'UTF-8 with a mark and padding': (gltf) => `${marked(gltf)}\0\0\x1a`,
  'UTF-16': (gltf) => Buffer.from(marked(gltf), 'utf16le'),
  'big-endian UTF-16': (gltf) => Buffer.from(marked(gltf), 'utf16le').swap16(),
  'UTF-32': (gltf) => Buffer.from(Uint32Array.from(marked(gltf), (letter) => letter.codePointAt(0)).buffer),
  'a GLB that is padded with zeros': (gltf) => glbOf(gltf.with(), 0),
  'JSON with nulls': (gltf) => gltf.with([{ mesh: 0, matrix: null, skin: null, children: null, extensions: null }], { scene: null, materials: null }),
};
for (const [form, save] of Object.entries(SAVED_AS)) scene(`a .gltf saved as ${form}`, [1, 1, 0], (gltf) => ({ 'a.gltf': save(gltf) }));

scene('missing buffers that hold no solid geometry', [1, 1, 0], (gltf) => {
  const lost = (values, type) => (gltf.detach(gltf.accessor(values, type), 'lost.bin'), gltf.json.accessors.length - 1);
  Object.assign(gltf.wall, { material: 0, targets: [{ POSITION: lost(WALL, 'VEC3') }] });
  Object.assign(gltf.wall.attributes, { NORMAL: lost(WALL, 'VEC3'), TEXCOORD_0: lost(each((x, y) => [x, y]), 'VEC2'), COLOR_0: gltf.accessor([1, 0, 0], 'VEC3') });
  gltf.json.meshes[0].primitives.push({ attributes: { POSITION: lost(WALL, 'VEC3') }, mode: 0 }, { attributes: {} });
  gltf.json.meshes.push({ primitives: [{ attributes: { POSITION: lost(WALL, 'VEC3') } }] });
  return gltf.with([{ mesh: 0 }, { mesh: 1 }], {
    scenes: [{ nodes: [0] }, { nodes: [1] }],
    animations: [{ channels: [{ sampler: 0, target: { node: 0, path: 'translation' } }], samplers: [{ input: lost([0, 1], 'SCALAR'), output: lost([0, 0, 0, 1, 1, 1], 'VEC3') }] }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ bufferView: lost([0], 'SCALAR'), mimeType: 'image/png' }],
  });
});

scene('broken materials, and bounds that are wrong', [1, 1, 0], (gltf) => {
  Object.assign(gltf.json.accessors[0], { min: [9, 9, 9], max: [9.1, 9.1, 9.1] });
  gltf.json.meshes[0].primitives = [0, 1, 2].map((material) => ({ ...gltf.wall, material }));
  return gltf.with(undefined, { materials: [0, 5].map((index) => ({ pbrMetallicRoughness: { baseColorTexture: { index } } })), textures: [{}] });
});

scene('a strided view that ends with its last element, and a sparse accessor over it', [1, 7, 2], (gltf) => {
  const bufferView = gltf.view(new Float32Array(each((x, y) => [x, y, 2, 9]).slice(0, -1)), { byteStride: 16 });
  const sparse = { count: 1, indices: { bufferView: gltf.view(new Uint8Array([5])), componentType: 5121 }, values: { bufferView: gltf.view(new Float32Array([0, 7, 0])) } };
  const add = (more) => ({ attributes: { POSITION: gltf.json.accessors.push({ ...gltf.json.accessors[0], bufferView, ...more }) - 1 } });
  gltf.json.meshes[0].primitives = [add(), add({ sparse })];
  return gltf.with();
});

// ---- KHR_meshopt_compression

/** An accessor over `count` elements in version 1 of the vertex codec. */
function packed(gltf, numbers, count, accessor, filter, level = 3) {
  const [bytes, byteStride] = [new Uint8Array(numbers.buffer), numbers.byteLength / count];
  const stream = MeshoptEncoder.encodeVertexBufferLevel(bytes, count, byteStride, level, 1);
  const bufferView = gltf.view(stream);
  gltf.json.bufferViews[bufferView] = { buffer: bufferView, byteLength: bytes.length, byteStride, extensions: { KHR_meshopt_compression: { buffer: bufferView, byteLength: stream.length, byteStride, count, mode: 'ATTRIBUTES', filter } } };
  gltf.json.extensionsRequired = gltf.json.extensionsUsed = ['KHR_meshopt_compression'];
  return gltf.json.accessors.push({ bufferView, count, ...accessor }) - 1;
}

scene('codec 1, at each level and for each kind of number', [4, 4, 4], (gltf) => {
  const random = seeded(1);
  const count = 3 * 211;
  // Runs of small steps, of jumps and of stillness, which the codec stores in different ways.
  const wander = (width, most) => Array.from({ length: count * width }, (_, i) => (i < width ? most : Math.floor(most * (0.5 + (random() - 0.5) * [0.002, 1, 0, 0.05][(i >> 8) % 4]))));
  gltf.json.meshes[0].primitives = [0, 2, 3].flatMap((level) => [
    packed(gltf, Float32Array.from(wander(3, 2 ** 20), (value) => value / 2 ** 20), count, { type: 'VEC3', componentType: 5126 }, undefined, level),
    packed(gltf, new Uint16Array(wander(4, 65535)), count, { type: 'VEC3', componentType: 5123, normalized: true }, undefined, level),
    packed(gltf, new Uint8Array(wander(48, 255)), count, { type: 'VEC3', componentType: 5121, normalized: true, byteOffset: 44 }, undefined, level),
  ]).map((POSITION) => ({ attributes: { POSITION } }));
  return gltf.with([{ mesh: 0, scale: [4, 4, 4] }]);
});

scene('codec 1 with every filter', [0, 1, 0], (gltf) => {
  const filtered = (encode, values, count, stride, bits) => MeshoptEncoder[encode](new Float32Array(values), count, stride, bits);
  gltf.wall.attributes = {
    POSITION: packed(gltf, filtered('encodeFilterExp', WALL, 6, 12, 16), 6, { type: 'VEC3', componentType: 5126 }, 'EXPONENTIAL'),
    NORMAL: packed(gltf, filtered('encodeFilterOct', each(() => [0, 0, 1, 0]), 6, 4, 8), 6, { type: 'VEC3', componentType: 5120, normalized: true }, 'OCTAHEDRAL'),
    COLOR_0: packed(gltf, filtered('encodeFilterColor', each(() => [1, 0.5, 0, 1]), 6, 4, 8), 6, { type: 'VEC4', componentType: 5121, normalized: true }, 'COLOR'),
  };
  const ROTATION = packed(gltf, filtered('encodeFilterQuat', [0, 1, 0, 0], 1, 8, 16), 1, { type: 'VEC4', componentType: 5122, normalized: true }, 'QUATERNION');
  return gltf.with([{ mesh: 0, extensions: instanced({ ROTATION }) }]);
}, (world) => {
  const first = (name) => new Vector3().fromBufferAttribute(meshIn(world).geometry.attributes[name], 0).toArray();
  near([...first('normal'), ...first('color')], [0, 0, 1, 1, 0.5, 0], 0.02);
});

// ---- Looks

scene('specular-glossiness keeps its colours and its textures', [1, 1, 0], (gltf) => {
  gltf.wall.material = 0;
  const KHR_materials_pbrSpecularGlossiness = { diffuseFactor: [1, 0, 0, 1], diffuseTexture: { index: 0 }, specularFactor: [0, 0.5, 0], glossinessFactor: 0.75 };
  const json = gltf.with(undefined, { materials: [{ extensions: { KHR_materials_pbrSpecularGlossiness } }], textures: [{ source: 0 }], images: [{ uri: 'C:\\maps\\50% #1.TGA' }] });
  return { 'a.gltf': json, '50% #1.TGA': tgaOf(1, 2, 3) };
}, (world) => {
  const { color, specularColor, roughness, metalness, map } = meshIn(world).material;
  assert.deepEqual([...color, ...specularColor, roughness, metalness, ...map.image.data], [1, 0, 0, 0, 0.5, 0, 0.25, 0, 1, 2, 3, 255]);
});

const OBJ = `mtllib "lost.mtl" "my looks.mtl"
v 9 9 9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 1
usemtl Material #1\nf 2/1 3/2 4/1\nusemtl Material #2\nf 2 3 4\nusemtl "clear glass"\nf 2 3 4`;
const MTL = `newmtl Material #1\nmap_Kd -clamp on -s 2 3 -o 0.5 -mm 0 1 maps\\oak #2.tga
newmtl Material #2\nKd 0 1 0 # Green.\nKe 1\nbump "2 bumps.tga" -bm 2\nnewmtl clear glass\nTr 0.75\nmap_Kd -s 4 4 D:\\old\\2 Bumps.tga`;

scene("an OBJ's materials, with quotes, options and TGA images", [1, 1, 0], () => ({ 'a.obj': OBJ, 'my looks.mtl': MTL, 'maps/oak #2.tga': tgaOf(9, 8, 7), '2 bumps.tga': tgaOf(5, 5, 5) }), (world) => {
  const [oak, green, glass] = meshIn(world).material;
  assert.deepEqual([...oak.map.image.data, ...oak.map.repeat, ...oak.map.offset, oak.map.wrapS], [9, 8, 7, 255, 2, 3, 0.5, 0, ClampToEdgeWrapping]);
  assert.deepEqual([...green.color, ...green.emissive, ...green.bumpMap.image.data], [0, 1, 0, 1, 1, 1, 5, 5, 5, 255]);
  assert.deepEqual([glass.opacity, ...glass.map.repeat, ...green.bumpMap.repeat], [0.25, 4, 4, 1, 1]);
});

scene("an OBJ's faces: before their vertices, far away, and concave but not flat", [500004.01, 3, 4.02], () => ({
  'a.obj': `fo 1 2 3 4 5 6#An L.\n${[[4, 0, 2], [2, 1, 2], [2, 0, 4], [0, 3, 4], [0, 0, 0], [4, 2, 0]].map(([x, y, z]) => `v ${500000.01 + x} ${y} ${z + 0.02}`).join('\n')}`,
}));

scene('of many lights in any units, a few near ones are on, at a bearable strength', [40, 0, 20], (gltf) => {
  const row = Array.from({ length: 30 }, (_, i) => ({ name: `lamp${i}`, translation: [i, 3, 0], extensions: lamp(0) }));
  const down = { rotation: [-Math.SQRT1_2, 0, 0, Math.SQRT1_2] };
  const floor = { mesh: 0, ...down, translation: [-10, 0, 20], scale: [50, 40, 1] };
  return gltf.with([floor, ...row, { ...down, extensions: lamp(1) }, { extras: { spawn: 1 } }], lamps({ type: 'point', intensity: 54351, color: [1, 0, 0] }, { type: 'directional', intensity: 683 }));
}, (world) => {
  const [sun, ...bulbs] = lightsOn(world).reverse();
  assert.deepEqual(bulbs.map(({ parent }) => parent.name).sort(), [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `lamp${i}`));
  const below = bulbs.reduce((sum, bulb) => sum + bulb.intensity / bulb.getWorldPosition(new Vector3()).lengthSq(), 0);
  assert.ok(below > 1 && below < Math.PI && sun.intensity > 1 && sun.intensity < Math.PI, `${below} and ${sun.intensity}`);
  near(sun.target.getWorldPosition(new Vector3()).toArray(), [0, -1, 0], 1e-6);
  assert.equal(world.lights.brightness, 1);
});

const TETRAHEDRON = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
const cartoon = new Gltf();
cartoon.json.meshes = [TETRAHEDRON, TETRAHEDRON.slice().reverse()].map((indexes, material) => ({
  primitives: [{ attributes: { POSITION: cartoon.accessor([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], 'VEC3') }, indices: cartoon.accessor(new Uint8Array(indexes), 'SCALAR'), material }],
}));
const materials = [1, 0].map((red) => ({ pbrMetallicRoughness: { baseColorFactor: [red, 0, 0, 1] } }));
const OUTLINED = String(scenes.push({ files: { 'a.gltf': cartoon.with([{ mesh: 0 }, { name: 'shell', mesh: 1, translation: [-0.02, -0.02, -0.02], scale: [1.1, 1.1, 1.1] }], { materials }) } }) - 1);

test("a cartoon's outline does not hide what it outlines", async (t) => {
  assert.equal((await worldOf(t, server, OUTLINED)).getObjectByName('shell').material.side, FrontSide);
});

// A scene with a spawn is given no ground of the server's own.
const folder = sceneFolder(Object.fromEntries(scenes.flatMap(({ files }, id) => [
  [`${id}.json`, { world: [{ mesh: `${id}/${Object.keys(files)[0]}` }], spawn: [{ position: files['a.obj']?.includes('500000') ? [500000, 0, 0] : [0, 0, 0] }] }],
  ...Object.entries(files).map(([name, contents]) => [`${id}/${name}`, contents]),
])));
let server;
before(async () => (server = await startServer({ args: scenes.map((_, id) => folder.path(`${id}.json`)) })));
after(async () => (await server.stop(), folder.remove()));
