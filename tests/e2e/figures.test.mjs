// The script behind `make figures`, on a page whose commands only print.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { sceneFolder } from './support/server-scenes.mjs';

const SCRIPT = fileURLToPath(new URL('../bench/figures.mjs', import.meta.url));
const section = (name, command) => `<!-- figures ${name}: ${command} -->\nold\n<!-- end -->\n`;
const OTHERS = [section('broken', '(echo half; false) | cat'), section('silent', 'true'), section('outside', 'echo $FIGURES_DATA')].join('');
const PAGE = `Before.\n${section('good', String.raw`printf 'Title $&\n\n| a |\n|---|\n\n  b\nc\n'`)}${OTHERS}`;

function refresh(t, ...sections) {
  const folder = sceneFolder({ 'page.md': PAGE });
  t.after(folder.remove);
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, folder.path('page.md'), ...sections], { encoding: 'utf8' });
  return { status, stderr, page: readFileSync(folder.path('page.md'), 'utf8') };
}

test("a section gets its command's output and the machine, and the rest of the page stays", (t) => {
  const { status, page } = refresh(t, 'good');
  assert.equal(status, 0);
  assert.match(page, /^Before\.\n<!-- figures good: .+ -->\n\nTitle \$&\n\n\| a \|\n\|---\|\n\n```text\n {2}b\nc\n```\n\nFrom `printf .+`, on \d+ cores of /);
  assert.ok(page.endsWith(`at the start.\n\n<!-- end -->\n${OTHERS}`));
});

for (const [sections, expected, message] of [
  [['broken'], 1, /broken: the command failed/],
  [['silent'], 1, /silent: the command printed nothing/],
  [['all'], 2, /outside needs FIGURES_DATA=/],
  [['good', 'misspelt'], 2, /some of: good broken silent outside/],
]) {
  test(`refreshing ${sections.join(' and ')} is refused, and changes nothing`, (t) => {
    const { status, stderr, page } = refresh(t, ...sections);
    assert.deepEqual([status, page], [expected, PAGE]);
    assert.match(stderr, message);
  });
}
