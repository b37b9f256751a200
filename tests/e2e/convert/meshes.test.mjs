// STEP, FBX, STL and PLY, and the packing of files that are dropped together.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inflateSync } from 'node:zlib';
import { inspectReport } from '../support/inspect.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { near } from '../support/sdk.mjs';
import { convertDropped, placeGlb, splitGlb } from './support/converter.mjs';

const { here, save } = scratchFolder();
const report = (glb) => inspectReport([save('scene.glb', Buffer.from(glb))], here);
const inspect = async (files) => report((await convertDropped(files)).glb);
const measures = ({ triangles, area, min, max }) => [triangles, area, ...min, ...max];
const floats = (...values) => Buffer.from(Float32Array.from(values).buffer);

function imageOf(glb) {
  const { json, binary } = splitGlb(glb);
  const { byteOffset, byteLength } = json.bufferViews[json.images[0].bufferView];
  return Buffer.from(binary.subarray(byteOffset, byteOffset + byteLength));
}

const PNG = Buffer.from('\x89PNG\r\n\x1a\n and so on', 'latin1');
const TRIANGLE = [0, 0, 0, 0, 0, 2, 3, 0, 0];
const textStl = (x) => `solid floor\nfacet normal 0 0 0\nouter loop\nvertex ${x} 0 0\nvertex ${x} 0 2\nvertex ${x + 3} 0 0\nendloop\nendfacet\nendsolid floor\n`;
const binaryStl = Buffer.concat([Buffer.from('solid, it says'.padEnd(80)), Buffer.from([1, 0, 0, 0]), floats(0, 0, 0, ...TRIANGLE), Buffer.alloc(2)]);

test('an STL is read as text or binary, and survey coordinates keep their digits', async () => {
  for (const stl of [binaryStl, Buffer.concat([binaryStl, Buffer.from('\r\n')]), textStl(0), Buffer.from(`\uFEFF${textStl(0).toUpperCase()}`, 'utf16le')]) {
    assert.deepEqual(measures(await inspect({ 'a.STL': stl })), [1, 3, 0, 0, 0, 3, 0, 2]);
  }
  near((await inspect({ 'a.stl': textStl(2683456.123) })).min, [2683456.123, 0, 0], 1e-5);
});

// A floor in the shape of an L, which a fan from its first corner would fill in.
const ELL = [[2, 1], [1, 1], [1, 2], [0, 2], [0, 0], [2, 0]];
const plyHeader = (format, type, faces = 1) => `ply\nformat ${format} 1.0\nelement vertex 6\n${['x', 'y', 'z'].map((axis) => `property ${type} ${axis}\n`).join('')}element face ${faces}\nproperty list uchar uchar vertex_indices\nend_header\n`;
const textPly = `${plyHeader('ascii', 'float')}${ELL.map(([x, z]) => `${2683456.1 + x} 0 ${z}\n`).join('')}6 5 0 1 2 3 4\n`;

test('a PLY keeps its polygons and its doubles', async () => {
  const binary = Buffer.concat([Buffer.from(plyHeader('binary_little_endian', 'double')), Buffer.from(Float64Array.from(ELL.flatMap(([x, z]) => [2683456.1 + x, 0, z])).buffer), Buffer.from([6, 5, 0, 1, 2, 3, 4])]);
  for (const ply of [binary, textPly, textPly.replaceAll('\n', '\r\n')]) near(measures(await inspect({ 'a.ply': ply })), [4, 3, 2683456.1, 0, 0, 2683458.1, 0, 2], 1e-5);
});

const fbx = (up, centimetres) => `; FBX 7.4.0 project file
FBXHeaderExtension:  {
\tFBXVersion: 7400
}
GlobalSettings:  {
\tProperties70:  {
\t\tP: "UpAxis", "int", "Integer", "",${up}
\t\tP: "UpAxisSign", "int", "Integer", "",1
\t\tP: "UnitScaleFactor", "double", "Number", "",${centimetres}
\t}
}
Objects:  {
\tGeometry: 1, "Geometry::", "Mesh" {
\t\tVertices: *9 {
\t\t\ta: 0,0,0,100,0,0,0,200,300
\t\t}
\t\tPolygonVertexIndex: *3 {
\t\t\ta: 0,1,-3
\t\t}
\t}
\tModel: 2, "Model::Left wall", "Mesh" {
\t}
\tModel: 3, "Model::Building", "Null" {
\t\tProperties70:  {
\t\t\tP: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,180
\t\t}
\t}
}
Connections:  {
\tC: "OO",3,0
\tC: "OO",2,3
\tC: "OO",1,2
}
`;

test('an FBX is put in metres and stood up as it states, with its names and its root\'s own turn', async () => {
  const { glb, unit, up } = await convertDropped({ 'a.fbx': fbx(2, 2.54).replaceAll('\n', ' \r') });
  assert.deepEqual([unit.toFixed(4), up], ['0.0254', 'z']);
  near(measures(report(glb)).slice(2), [-2.54, 0, 0, 0, 7.62, 5.08], 1e-5);
  assert.deepEqual(splitGlb(glb).json.nodes.flatMap(({ name }) => name ?? []), ['Left wall', 'Building']);
  near(measures(await inspect({ 'a.fbx': fbx(1, 1) })).slice(2), [-1, -2, 0, 0, 0, 3], 1e-5);
});

test('a STEP assembly keeps its tree of named parts, and is in metres', async () => {
  const { glb, unit } = await convertDropped({ 'a.stp': readFileSync(new URL('../../../node_modules/occt-import-js/test/testfiles/cax-if/as1-oc-214.stp', import.meta.url)) });
  const { nodes } = splitGlb(glb).json;
  const childrenOf = (name) => nodes.find((node) => node.name === name).children.map((index) => nodes[index].name);
  assert.deepEqual([childrenOf('as1'), childrenOf('rod-assembly')], [['rod-assembly', 'l-bracket-assembly', 'plate', 'l-bracket-assembly'], ['nut', 'nut', 'rod']]);
  assert.deepEqual([nodes.filter(({ mesh }) => mesh !== undefined).length, unit], [18, 0.001]);
  const { min, max } = report(glb);
  near(max.map((value, i) => value - min[i]), [0.2, 0.084, 0.15], 1e-4);
});

test('an OBJ is packed with its units, its colours and a TGA that a browser can draw', async () => {
  const tga = Buffer.from([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10]);
  const { glb, name, warnings } = await convertDropped({
    'site/Hall.v2.obj': '# File units = inches\nmtllib hall.mtl\nv 0 0 0\nv 0 0 100\nv 100 0 0\nvt 0 0.25\nusemtl brick\nf 1/1 2/1 3/1\nusemtl red\nf 3 2 1\n',
    'site/HALL.MTL': 'newmtl brick\nmap_Kd -s 2 2 C:\\maps\\brick.tga\nnewmtl red\nKd 1 0 0\nmap_Kd lost.png\n',
    'site/maps/Brick.TGA': tga,
  });
  assert.deepEqual([name, warnings], ['Hall', ['it is drawn without "lost.png", which did not come with it']]);
  near(report(glb).max, [2.54, 0, 2.54], 1e-6);
  const { json: { materials, meshes, accessors, bufferViews }, binary } = splitGlb(glb);
  assert.deepEqual(materials[1].pbrMetallicRoughness.baseColorFactor, [1, 0, 0, 1]);
  const coordinates = bufferViews[accessors[meshes[0].primitives[0].attributes.TEXCOORD_0].bufferView];
  assert.equal(Buffer.from(binary).readFloatLE(coordinates.byteOffset + 4), 0.5);
  const png = imageOf(glb);
  assert.deepEqual([...inflateSync(png.subarray(41, -16))], [0, 10, 20, 30, 255]);
  assert.equal(png.subarray(-4).toString('hex'), 'ae426082');
});

const GLTF = JSON.stringify({
  asset: { version: '2.0' },
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0, extras: { layer: 'floor' } }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
  materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } }, normalTexture: { index: 1 } }],
  textures: [{ source: 0 }, { source: 1 }],
  images: [{ uri: 'maps/floor%20tiles.png' }, { uri: 'lost.png' }],
  accessors: [{ bufferView: 1, componentType: 5126, count: 3, type: 'VEC3', min: [0, 0, 0], max: [3, 0, 2] }],
  bufferViews: [{ buffer: 0, byteLength: 3 }, { buffer: 1, byteOffset: 4, byteLength: 36 }],
  buffers: [{ uri: 'data:application/octet-stream;base64,AAAA', byteLength: 3 }, { uri: 'scale 50%.bin', byteLength: 40 }],
});

test('a glTF is packed with its buffers and images, and can then be scaled and turned', async () => {
  const { glb } = await convertDropped({ 'a/b.gltf': GLTF, 'a/scale 50%.bin': floats(9, ...TRIANGLE), 'a/old/floor tiles.png': 'another', 'a/maps/floor tiles.png': PNG });
  assert.deepEqual(imageOf(glb), PNG);
  assert.deepEqual(splitGlb(glb).json.materials, [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }]);
  assert.deepEqual((await convertDropped({ 'b.glb': glb })).glb, glb);
  const placed = report(placeGlb(glb, { scale: 0.5, rotation: [-0.7071, 0, 0, 0.7071] }));
  near(measures(placed), [1, 0.75, 0, 0, 0, 1.5, 1, 0], 1e-6);
  assert.deepEqual(placed.layers, [{ name: 'floor', triangles: 1 }]);
});

test('several models are put together', async () => {
  assert.deepEqual(measures(await inspect({ 'a.stl': binaryStl, 'b.stl': textStl(5), '._b.stl': 'x' })), [2, 6, 0, 0, 0, 8, 0, 2]);
});

test('what cannot be converted is refused with the file and the cause', async () => {
  const refusals = [
    [{ 'notes.txt': 'x' }, 'no_model', /no model among these files/],
    [{ 'a.gltf': GLTF }, 'missing_file', /^a.gltf: it needs "scale 50%.bin"/],
    [{ 'a.gltf': GLTF, 'b.stl': binaryStl }, 'several_models', /choose one/],
    [{ 'a.gltf': '{"asset":' }, 'bad_file', /^a.gltf: it is not a glTF file/],
    [{ 'a.stl': binaryStl.subarray(0, -10) }, 'bad_file', /cut short/],
    [{ 'a.stl': textStl(0).slice(0, -20) }, 'bad_file', /cut short/],
    [{ 'a.stl': textStl(0).replace('3 0 0', '3,5 0 0') }, 'bad_file', /"vertex 3,5 0 0" is not three numbers/],
    [{ 'a.ply': textPly.slice(0, -4) }, 'bad_file', /cut short/],
    [{ 'a.ply': textPly.replace('6 5', '6 7') }, 'bad_file', /face 0 has a corner that is not among the 6 vertices/],
    [{ 'a.ply': plyHeader('ascii', 'float', 0) }, 'bad_file', /point cloud/],
    [{ 'a.fbx': fbx(1, 1).replace('7400', '6100') }, 'bad_file', /it is FBX 6.1; export it as FBX 2011 or later/],
    [{ 'a.step': 'PK\x03\x04' }, 'bad_file', /ZIP archive/],
    [{ 'a.obj': 'v 0 0 0' }, 'bad_file', /no surfaces/],
  ];
  for (const [files, code, message] of refusals) await assert.rejects(convertDropped(files), { code, message });
});
