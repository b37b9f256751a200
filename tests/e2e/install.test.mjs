// `make install` and `make deb`, into scratch folders.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { PlainClient } from './support/plain-client.mjs';
import { cleanEnvironment, programPath, startServer } from './support/server.mjs';

const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const UNIT = 'lib/systemd/system/holdfast.service';

const scratch = mkdtempSync(join(tmpdir(), 'holdfast-install-'));
after(() => rmSync(scratch, { recursive: true }));

async function run(command, ...args) {
  const env = cleanEnvironment({ MAKEFLAGS: '', DESTDIR: '', LC_ALL: 'C' });
  return (await promisify(execFile)(command, args, { cwd: REPOSITORY, env })).stdout;
}

// The programs under test are taken as they are, whatever flags built them.
const make = (...args) => run('make', '--assume-old=programs', '--assume-old=setup', `BUILD=${programPath('.')}`, ...args);
const filesIn = async (folder) => (await run('find', folder, '!', '-type', 'd', '-printf', '%P\n')).split('\n').slice(0, -1);
const setting = (unit, key) => new RegExp(`^${key}=(.*)$`, 'm').exec(unit)[1];

/** Starts the server in `bin` from an empty folder, in place of the one that was built. */
async function startInstalled(t, bin, env = {}) {
  const elsewhere = mkdtempSync(join(scratch, 'elsewhere-'));
  const prefix = ['sh', '-c', 'cd "$0" && program=$1 && shift 2 && exec "$program" "$@"', elsewhere, join(bin, 'holdfast')];
  const server = await startServer({ prefix, env });
  t.after(() => server.stop());
  return server;
}

async function download(url) {
  const response = await fetch(url);
  assert.equal(response.status, 200, String(url));
  return Buffer.from(await response.arrayBuffer());
}

async function assertComplete(server, bin) {
  for (const file of ['index.html', 'app.js', 'app.css', 'decoders/draco_decoder.wasm']) {
    const served = await download(`${server.url}/${file.replace('index.html', '')}`);
    assert.ok(served.equals(readFileSync(programPath(`web/${file}`))), `${file} differs`);
  }
  const client = await PlainClient.join(server.roomUrl('visit'));
  assert.equal(client.welcome.scene.name, 'workshop');
  const address = new URL(client.welcome.scene.url, server.url);
  const { world } = JSON.parse(await download(address));
  for (const { mesh } of [...world, ...client.welcome.objects]) {
    assert.equal((await download(new URL(mesh, address))).toString('latin1', 0, 4), 'glTF');
  }
  await client.close();
  const load = [server.wsUrl, '--clients', '2', '--seconds', '0.5', '--timeout', '60', '--json'];
  const { joined, errors } = JSON.parse(await run(join(bin, 'holdfast-load'), ...load));
  assert.deepEqual({ joined, errors }, { joined: 2, errors: 0 });
}

describe('make install', () => {
  test('what it installs runs from any folder, and uninstall removes that and no more', async (t) => {
    const prefix = join(scratch, "Zoë's tools & 100%");
    const bin = join(prefix, 'bin');
    mkdirSync(bin, { recursive: true });
    writeFileSync(join(bin, 'neighbour'), '');
    await make('install', `PREFIX=${prefix}`);
    await assertComplete(await startInstalled(t, bin), bin);
    const unit = readFileSync(join(prefix, UNIT), 'utf8');
    assert.equal(setting(unit, 'ExecStart'), `"${bin.replace('%', '%%')}/holdfast" serve $SCENES`);

    await make('uninstall', `PREFIX=${prefix}`);
    assert.deepEqual(await filesIn(prefix), ['bin/neighbour']);
  });

  test('DESTDIR stages the files, and is written in none', async () => {
    const stage = join(scratch, 'stage');
    const prefix = join(scratch, 'final');
    await make('install', `DESTDIR=${stage}`, `PREFIX=${prefix}`);
    assert.throws(() => statSync(prefix), { code: 'ENOENT' });
    const files = await filesIn(stage + prefix);
    for (const file of ['bin/holdfast', 'bin/holdfast-load', 'share/doc/holdfast/docs/server.md']) {
      assert.ok(files.includes(file), file);
    }
    const unit = readFileSync(join(stage, prefix, UNIT), 'utf8');
    assert.equal(setting(unit, 'ExecStart'), `"${prefix}/bin/holdfast" serve $SCENES`);

    await make('uninstall', `DESTDIR=${stage}`, `PREFIX=${prefix}`);
    assert.deepEqual(await filesIn(stage), []);
  });

  test('a relative PREFIX is refused', async () => {
    await assert.rejects(make('install', `DESTDIR=${scratch}/`, 'PREFIX=here'), /PREFIX must be an absolute path/);
  });
});

describe('make deb', () => {
  const root = join(scratch, 'unpacked');
  const bin = join(root, 'usr/bin');
  const field = async (name) => (await run('dpkg-deb', '--field', archive, name)).trim();
  let archive;

  before(async () => {
    archive = /package (.*\.deb)$/m.exec(await make('deb', `DEBDIR=${scratch}`))[1];
    await run('dpkg-deb', '--raw-extract', archive, root);
  });

  test('the unpacked package runs from any folder', async (t) => {
    assert.equal(await run(join(bin, 'holdfast'), '--version'), `holdfast ${await field('Version')}\n`);
    await assertComplete(await startInstalled(t, bin), bin);
  });

  test('its service is unprivileged, listens on loopback, and keeps rooms under /var/lib', async (t) => {
    const unit = readFileSync(join(root, 'usr', UNIT), 'utf8');
    assert.equal(setting(unit, 'ExecStart'), '"/usr/bin/holdfast" serve $SCENES');
    assert.equal(setting(unit, 'DynamicUser'), 'yes');
    assert.doesNotMatch(readFileSync(join(root, setting(unit, 'EnvironmentFile').slice(1)), 'utf8'), /^[^#\n]/m);
    const [name, folder] = setting(unit, 'Environment').split('=');
    assert.equal(folder, `/var/lib/${setting(unit, 'StateDirectory')}`);

    // As systemd would start it, twice.
    const env = { [name]: join(scratch, folder) };
    mkdirSync(env[name], { recursive: true, mode: 0o700 });
    for (const id of [1, 2]) {
      const server = await startInstalled(t, bin, env);
      assert.match(server.url, /^http:\/\/127\.0\.0\.1:/);
      const client = await PlainClient.join(server.roomUrl('kept'));
      assert.equal(client.id, id);
      await client.close();
      assert.deepEqual(await server.stop(), { code: 0, signal: null });
    }
  });

  test('it depends on each library that the programs name, and on the plugin for libuv', async () => {
    const depends = (await field('Depends')).split(', ').map((entry) => entry.split(' ')[0]);
    const headers = await run('objdump', '-p', join(bin, 'holdfast'), join(bin, 'holdfast-load'));
    const needed = new Set([...headers.matchAll(/NEEDED +(\S+)/g)].map(([, name]) => name));
    assert.ok(needed.size > 5);
    const provided = await run('dpkg-query', '--listfiles', ...depends);
    for (const library of [...needed, 'libwebsockets-evlib_uv.so']) {
      assert.ok(provided.includes(`/${library}\n`), `none of ${depends} has ${library}`);
    }
  });

  test('its files are for root alone to change, and its settings survive an upgrade', async () => {
    const listing = (await run('dpkg-deb', '--contents', archive)).trim().split('\n');
    for (const line of listing) assert.match(line, /^[d-]rw[x-][r-]-[x-][r-]-[x-] root\/root .* \.\/(etc\/|usr\/|$)/);
    assert.match(listing.find((line) => line.endsWith('/etc/default/holdfast')), /^-rw------- /);
    assert.equal(readFileSync(join(root, 'DEBIAN/conffiles'), 'utf8'), '/etc/default/holdfast\n');
  });
});
