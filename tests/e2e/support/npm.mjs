// The repository as a user of the SDK gets it, and an app of theirs.

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

import { sceneFolder } from './server-scenes.mjs';

export const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const manifestIn = (folder) => JSON.parse(readFileSync(inRepository(`${folder}/package.json`)));

export const OLDEST_THREE = manifestIn('clients/js').peerDependencies.three.replace('>=', '');
export const NEWEST_THREE = manifestIn('.').devDependencies.three;

// With no git settings of the caller's. Only what npm's cache lacks comes from the registry.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))),
  GIT_CONFIG_GLOBAL: '/dev/null',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

/** A folder with `files` for the length of the test `t`. Its `run(program, ...args)` resolves to the output. */
export function projectFor(t, files = {}) {
  const folder = sceneFolder(files);
  t.after(folder.remove);
  return { ...folder, run: async (program, ...args) => (await promisify(execFile)(program, args, { cwd: folder.path(''), env })).stdout };
}

/** Commits this checkout as it stands, without what is built or installed, to a new repository. Resolves to its URL. */
export async function publishCheckout(t) {
  const { run, path } = projectFor(t);
  const git = (...args) => run('git', '--git-dir=.', `--work-tree=${inRepository('.')}`, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args);
  await run('git', 'init', '--bare');
  await git('add', '--all');
  await git('commit', '--message', 'Everything');
  return pathToFileURL(path('')).href;
}
