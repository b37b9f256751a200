// Refreshes sections of docs/performance.md, behind `make figures`. Usage: node figures.mjs PAGE [SECTION...|all]
//
// A section names its own command, and everything between its two marks is replaced:
//
//   <!-- figures replay: make bench-replay -->
//   <!-- end -->

import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';

const SECTION = /^(<!-- figures (\S+): (.+) -->)\n[^]*?^<!-- end -->$/gm;
// make must print nothing but the tool's output, and its job server does not reach this far.
const QUIET_MAKE = { MAKEFLAGS: `-s -j${availableParallelism()} V=1` };

function fail(message, status) {
  console.error(`figures: ${message}`);
  process.exit(status);
}

/** The load average shows a reader whether anything else was running, so it is taken before the command starts. */
function describeMachine() {
  const system = /^PRETTY_NAME="(.+)"/m.exec(readFileSync('/etc/os-release', 'utf8'))[1];
  return `${availableParallelism()} cores of ${cpus()[0].model.trim()}, ${system}, load average ${loadavg()[0].toFixed(1)} at the start`;
}

/** Tables and single lines are Markdown as they stand. Any other paragraph keeps its layout in a code block. */
function toMarkdown(output) {
  const paragraphs = output.split(/\n\s*\n/).map((text) => text.replace(/^\n+|\s+$/g, '')).filter(Boolean);
  return paragraphs.map((text) => (text.startsWith('|') || !text.includes('\n') ? text : `\`\`\`text\n${text}\n\`\`\``)).join('\n\n');
}

function measure(name, command) {
  console.error(`figures: ${name}: ${command}`);
  const [machine, start] = [describeMachine(), performance.now()];
  const options = { encoding: 'utf8', env: { ...process.env, ...QUIET_MAKE }, stdio: ['ignore', 'pipe', 'inherit'] };
  const { status, stdout } = spawnSync('bash', ['-o', 'pipefail', '-c', command], options);
  if (status !== 0 || !stdout.trim()) fail(`${name}: the command ${status === 0 ? 'printed nothing' : 'failed'}, so the section is unchanged\n${stdout}`, 1);
  console.error(`figures: ${name}: took ${((performance.now() - start) / 1000).toFixed(0)} s`);
  return `${toMarkdown(stdout)}\n\nFrom \`${command}\`, on ${machine}.`;
}

const [page, ...asked] = process.argv.slice(2);
const commands = new Map([...readFileSync(page, 'utf8').matchAll(SECTION)].map(([, , name, command]) => [name, command]));
const names = asked.includes('all') ? [...commands.keys()] : asked;
if (names.length === 0 || !names.every((name) => commands.has(name))) fail(`SECTIONS is "all", or some of: ${[...commands.keys()].join(' ')}`, 2);
// Checked for every section first, since the last may be an hour away.
for (const name of names) {
  for (const [, variable] of commands.get(name).matchAll(/\$([A-Z_]+)/g)) if (!process.env[variable]) fail(`the section ${name} needs ${variable}=`, 2);
}
for (const name of names) {
  const figures = measure(name, commands.get(name));
  const refresh = (section, mark, each) => (each === name ? `${mark}\n\n${figures}\n\n<!-- end -->` : section);
  writeFileSync(page, readFileSync(page, 'utf8').replace(SECTION, refresh));
}
