// Every link, anchor and source path in the manual leads somewhere, and so does every mention of a page in the code.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCE_FOLDERS = ['base', 'collision', 'scene', 'world', 'proto', 'server', 'clients', 'tests', 'docker', '.ci'];

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const exists = (path) => existsSync(join(ROOT, path));
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, first]) => first);
const withoutCodeBlocks = (page) => read(page).replace(/^```[^]*?^```/gm, '');
const linksOf = (page) => matches(withoutCodeBlocks(page), /\]\((?!https?:)([^)]+)\)/g);

function filesIn(folder) {
  const entries = readdirSync(join(ROOT, folder), { withFileTypes: true }).filter(({ name }) => !['dist', 'node_modules'].includes(name));
  return entries.flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)]));
}

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  return matches(withoutCodeBlocks(page), /^#+ (.+)/gm).map((heading) => heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

/** Asserts that `isGood` holds for all that `find` finds in the files, and that it finds something. */
function assertAll(files, find, isGood) {
  const found = files.flatMap((file) => find(file).map((item) => [file, item]));
  assert.ok(found.length > 0);
  assert.deepEqual(found.filter(([file, item]) => !isGood(item, file)), []);
}

const MANUAL = filesIn('docs').filter((path) => path.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', ...MANUAL];

test('every link leads to a file, and to a heading if it names one', () => {
  assertAll(PAGES, linksOf, (link, page) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return exists(target) && (!anchor || anchorsOf(target).includes(anchor));
  });
});

test('every source path that a page names is there', () => {
  const path = new RegExp(`(?<=[\` ])((?:${SOURCE_FOLDERS.join('|').replace('.', '\\.')})/[\\w./-]*)`, 'g');
  assertAll(PAGES, (page) => matches(read(page), path), exists);
});

test('every page that the code names is there', () => {
  assertAll(SOURCE_FOLDERS.flatMap(filesIn), (file) => matches(read(file), /\b(docs\/[\w/-]+\.(?:md|json|svg))/g), exists);
});

test('the README lists every page, and some page shows every picture', () => {
  const shown = PAGES.flatMap((page) => linksOf(page).map((link) => join(dirname(page), link)));
  assert.deepEqual(MANUAL.filter((page) => !linksOf('README.md').includes(page)), []);
  assert.deepEqual(filesIn('docs/images').filter((picture) => !shown.includes(picture)), []);
});
