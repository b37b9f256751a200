// Runs `holdfast inspect`.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cleanEnvironment, programPath } from './server.mjs';

/** Returns `{status, stdout, stderr}`. `options` are those of spawnSync. */
export function runInspect(args, options = {}) {
  const result = spawnSync(programPath('holdfast'), ['inspect', ...args], {
    encoding: 'utf8',
    env: cleanEnvironment(),
    timeout: 300_000,
    ...options,
  });
  assert.ifError(result.error);
  return result;
}

/** The JSON report on a scene that must load. */
export function inspectReport(args, options) {
  const { status, stdout, stderr } = runInspect([...args, '--json'], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

/** The message about a scene that must be refused as bad input. */
export function inspectRefusal(args, options) {
  const { status, stdout, stderr } = runInspect([...args, '--json'], options);
  assert.equal(status, 2, stdout);
  assert.equal(stdout, '');
  return stderr;
}
