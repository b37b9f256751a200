// A model that is dropped on the page becomes a place to walk in, and the server's scenes can be seen and chosen.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'holdfast-client';
import { apiOf, expect, named } from '../support/api.mjs';
import { SECRET, signToken } from '../support/credentials.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { eventually, serveFor } from '../support/server.mjs';
import { WALLED_FLOOR } from '../support/server-scenes.mjs';
import { until, useBrowser } from './support/browser.mjs';
import { dragOver, drop } from './support/drop.mjs';
import { agree, openPane, outcome, press, texts } from './support/panel.mjs';

const { enter, open } = useBrowser();
const { folder, save } = scratchFolder();
const file = (name, contents) => `${folder}/${save(name, contents)}`;
const WINDOW = { viewport: { width: 900, height: 600 } };
const MARKUP = '<img src=x onerror=alert(1)>';
const YARD = file('yard.obj', WALLED_FLOOR);

const CORNERS = new Float32Array([0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) => [corner & 1, (corner >> 1) & 1, corner >> 2]));
const FACES = new Uint16Array([0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5]);

/** Writes a house of two rooms, in centimetres with Z up, as a glTF and its buffer. Returns their folder. */
function saveHouse(name, { width, tool }) {
  const box = (name, translation, scale, extras) => ({ name, mesh: 0, translation, scale, extras });
  const nodes = [
    box('floor', [0, 0, -20], [width, 600, 20]),
    box('ceiling', [0, 0, 270], [width, 600, 20], { layer: 'roof' }),
    ...[0, width - 20].map((x) => box('wall', [x, 0, 0], [20, 600, 270])),
    ...[0, 580].map((y) => box('wall', [0, y, 0], [width, 20, 270])),
    ...[0, 350].map((y) => box('partition', [500, y, 0], [10, 250, 270])),
    box('lintel', [500, 250, 210], [10, 100, 60]),
    box('table', [100, 100, 0], [160, 80, 75]),
    box(MARKUP, [503, 252, 1], [4, 96, 207], { joint: 'hinge' }),
    box(tool, [150, 130, 75], [30, 4, 4], { mass: 0.5 }),
    { name: 'store', translation: [650, 300, 135], scale: [130, 280, 135], extras: { zone: 1 } },
  ];
  save(`${name}/data/house.bin`, Buffer.concat([CORNERS, FACES].map(({ buffer }) => Buffer.from(buffer))));
  save(`${name}/house.gltf`, {
    asset: { version: '2.0' },
    scenes: [{ nodes: [...nodes.keys()] }],
    nodes,
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 8, type: 'VEC3', min: [0, 0, 0], max: [1, 1, 1] }, { bufferView: 1, componentType: 5123, count: 36, type: 'SCALAR' }],
    bufferViews: [{ buffer: 0, byteLength: 96 }, { buffer: 0, byteOffset: 96, byteLength: 72 }],
    buffers: [{ uri: 'data/house.bin', byteLength: 168 }],
  });
  return `${folder}/${name}`;
}

const HOUSE = saveHouse('first', { width: 800, tool: 'hammer' });
const WIDER_HOUSE = saveHouse('second', { width: 1000, tool: 'mallet' });

const shown = (tab, text) => tab.getByRole('dialog').getByText(text).waitFor();
const problem = (tab, text) => tab.getByRole('dialog').getByRole('alert').filter({ hasText: text }).waitFor();
const sceneNames = async (api) => (await expect(200, api('GET', '/scenes'))).scenes.map(({ name }) => name);
const picturesShown = (tab, count) => until(tab, (wanted) => [...document.querySelectorAll('.cards img')].filter((picture) => picture.naturalWidth > 0).length === wanted, count);
const drawsScene = (tab, name, width) => until(tab, ([name, width]) => {
  const scene = window.holdfast?.world.scene;
  return scene?.name === name && Math.abs(scene.max[0] - scene.min[0] - width) < 1e-3;
}, [name, width]);

async function chooseFiles(tab, button, paths) {
  const [chooser] = await Promise.all([tab.waitForEvent('filechooser'), tab.getByRole('button', { name: button }).press('Enter')]);
  await chooser.setFiles(paths);
}

test('a dropped house is put right, walked in, and replaced around a visitor', async (t) => {
  const server = await serveFor(t, { args: [YARD, '--data', `${folder}/story`] });
  const api = apiOf(server);
  const tab = await enter(t, `${server.url}/?quality=low&role=instructor`, WINDOW);
  const fetchedUploadCode = () => tab.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => /upload|convert/.test(name)));
  assert.equal(await fetchedUploadCode(), false);

  await t.test('the report and the plan come first, and the advice is one click', async () => {
    const letGo = await dragOver(tab, [HOUSE]);
    await tab.getByText('Drop it to walk in it').waitFor();
    await letGo();
    await shown(tab, '800 × 310 m, 600 m high');
    assert.equal(await fetchedUploadCode(), true);
    await press(tab, 'Use centimetres, Z up');
    await shown(tab, '8 × 6 m, 3.1 m high');
    await texts(tab, '.report summary', ['1 door or other part to open or turn', '1 other object', '1 named place', '1 layer to switch on and off']);
    await texts(tab, '.report bdi', [MARKUP, 'hammer', 'store', 'roof']);
    await texts(tab, '.advice, .placement [aria-pressed=true]', ['cm', 'Z']);
    await until(tab, () => document.querySelector('.plan img').naturalWidth > 0);
    await tab.locator('.preview').getByText('1.8 m').waitFor();
    assert.deepEqual(await sceneNames(api), ['yard']);
  });

  await t.test('one click walks in', async () => {
    await press(tab, 'Walk in');
    await tab.waitForURL(/room=house/);
    await drawsScene(tab, 'house', 8);
    const [x, y, z] = await tab.evaluate(() => window.holdfast.room.you.feet);
    assert.ok(x > 0 && x < 8 && Math.abs(y) < 0.05 && z > -6 && z < 0, `${[x, y, z]}`);
  });

  await t.test('the same name replaces nothing until that is chosen, and then nobody is disconnected', async () => {
    const visitor = await connect(server.roomUrl('house'), { name: 'Visitor', predict: false, timeout: 120 });
    const heard = [];
    for (const kind of ['disconnect', 'close', 'scene_changed']) visitor.on(kind, () => heard.push(kind));
    const hammer = named((await expect(200, api('GET', '/rooms/house'))).objects, 'hammer');
    await expect(200, api('PATCH', `/rooms/house/objects/${hammer.id}`, { position: [2, 1, -4] }));
    await tab.evaluate(() => (window.samePage = true));

    await drop(tab, `${WIDER_HOUSE}/house.gltf`);
    await problem(tab, /house\.bin.*drop/);
    await drop(tab, `${WIDER_HOUSE}/data/house.bin`);
    await press(tab, 'Use centimetres, Z up');
    await shown(tab, '10 × 6 m');
    const name = tab.getByRole('textbox', { name: 'New scene' });
    assert.equal(await name.inputValue(), 'house-2');
    await name.fill('house');
    await problem(tab, 'The server has a scene of that name');
    assert.equal(await tab.getByRole('button', { name: 'Walk in', exact: true }).isDisabled(), true);
    await tab.getByRole('radio', { name: 'Replace house' }).check();
    await tab.getByRole('list', { name: 'Orphans' }).getByText(/In house: .*"hammer"/).waitFor();
    assert.deepEqual(heard, []);

    await press(tab, 'Replace and walk in');
    await drawsScene(tab, 'house', 10);
    await eventually(() => named([...visitor.objects.values()], 'mallet'));
    await tab.getByRole('dialog').waitFor({ state: 'detached' });
    assert.deepEqual([heard, await tab.evaluate(() => window.samePage), await sceneNames(api)], [['scene_changed'], true, ['yard', 'house']]);
    visitor.close();
  });

  await t.test('the panel changes the room to another scene, and deletes the house', async () => {
    const pane = await openPane(tab, 'Scenes');
    await picturesShown(tab, 2);
    await press(pane, 'Delete house');
    await agree(tab, 'Delete');
    await outcome(tab, /^Cannot delete the scene: .*Change that room/);
    await press(pane, 'Use yard in this room');
    await agree(tab, 'Change');
    await drawsScene(tab, 'yard', 20);
    await press(pane, 'Delete house');
    await agree(tab, 'Delete');
    await texts(tab, '.cards bdi', ['yard']);
    assert.deepEqual(await sceneNames(api), ['yard']);
  });
  assert.deepEqual(tab.problems, ['Failed to load resource: the server responded with a status of 409 (Conflict)']);
});

test('each failure says what to do, and changes nothing', async (t) => {
  const server = await serveFor(t, { args: [YARD, '--data', `${folder}/failures`] });
  const api = apiOf(server);
  const tab = await enter(t, `${server.url}/?quality=low`, { ...WINDOW, network: true });
  const address = tab.url();

  await drop(tab, file('notes.txt', 'no model'));
  await problem(tab, /no model among these files.*Export/);
  await chooseFiles(tab, 'Choose another…', file('broken.glb', 'not a model'));
  await problem(tab, /broken\.glb.*export it again/);
  await drop(tab, file('vast.obj', WALLED_FLOOR.replace(/^v .*/gm, (line) => line.replace(/\d+/g, (number) => 1500 * number))));
  await problem(tab, /too large to be a scene.*Choose the units/);
  await press(tab, 'Use millimetres');
  await shown(tab, '30 × 30 m');

  const uploads = /api\/scenes\/./;
  await tab.route(uploads, (route) => route.abort('connectionreset'), { times: 1 });
  await drop(tab, file('shed.obj', WALLED_FLOOR), YARD);
  await texts(tab, '.models button', ['All of them together', 'shed.obj', 'yard.obj']);
  await press(tab, 'shed.obj');
  await problem(tab, /connection was lost.*try again/);
  await tab.route(uploads, (route) => route.fulfill({ status: 413, body: 'A proxy says no' }), { times: 1 });
  await press(tab, 'Try again');
  await problem(tab, /413.*fewer triangles/);
  await tab.route(uploads, () => {}, { times: 1 });
  await Promise.all([tab.waitForRequest(uploads), press(tab, 'metres')]);
  await press(tab, 'Cancel');
  await problem(tab, 'Cancelled');
  const [check] = await Promise.all([tab.waitForRequest(uploads), press(tab, 'Try again')]);
  await shown(tab, '20 × 20 m');
  assert.deepEqual(await sceneNames(api), ['yard']);

  // Someone else takes the name meanwhile.
  const theirs = await (await fetch(`${server.url}/api/scenes/shed`, { method: 'PUT', body: check.postDataBuffer() })).json();
  await press(tab, 'feet');
  await press(tab, 'Walk in');
  await problem(tab, /Cannot save the scene.*another name/);
  assert.equal(named((await expect(200, api('GET', '/scenes'))).scenes, 'shed').version, theirs.version);
  assert.equal(tab.url(), address);

  // Both pages keep the browser from opening a dropped file even before their code has come.
  await tab.route(/\.js$/, (route) => route.abort());
  for (const page of ['index.html', 'replay.html']) {
    await tab.goto(`${server.url}/${page}`);
    const allowed = await tab.evaluate(() => ['dragenter', 'dragover', 'drop'].filter((type) => document.body.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true }))));
    assert.deepEqual(allowed, [], page);
  }
});

test('whoever may create a room chooses its scene, and is told why they cannot add one', async (t) => {
  const server = await serveFor(t, { args: [YARD, file('Über Hof.obj', WALLED_FLOOR)], env: { HOLDFAST_SECRET: SECRET } });
  const link = (query, claims) => `${server.url}/?quality=low&${query}#token=${signToken(claims)}`;

  const tab = await open(t, link('room=class', { room: 'class' }), WINDOW);
  await picturesShown(tab, 2);
  await press(tab, 'Choose Über Hof');
  await drawsScene(tab, 'Über Hof', 20);
  await drop(tab, YARD);
  await problem(tab, /instructor's link to all rooms\. Ask/);

  await tab.goto(link('room=lobby', {}));
  await press(tab, 'Scenes');
  await press(tab, 'Walk in Über Hof');
  await tab.waitForURL(/room=Uber-Hof/);
  await drawsScene(tab, 'Über Hof', 20);

  await tab.goto(link('room=new&scene=nowhere', { role: 'instructor' }));
  await press(tab, 'Choose a scene');
  await picturesShown(tab, 2);
  await drop(tab, YARD);
  await problem(tab, /start it with --data/);
});
