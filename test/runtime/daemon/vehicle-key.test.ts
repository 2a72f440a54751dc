import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { defaultStateDir } from '../../../src/runtime/daemon/folders.js';
import { loadVehicleKey } from '../../../src/runtime/daemon/vehicle-key.js';
import { readPublicKey } from '../../../src/record/keys.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { scratchDirectory } from '../../record/flight.js';

afterEach(() => void vi.unstubAllEnvs().useRealTimers());

it('makes one key, for its owner alone, however many guards start at once', async () => {
  const directory = join(scratchDirectory(), 'a', 'state');
  const loaded = await Promise.all([1, 2, 3].map(() => loadVehicleKey(directory)));
  const { key, publicPath, warnings } = await loadVehicleKey(directory);
  expect(loaded.map((each) => each.key.equals(key))).toEqual([true, true, true]);
  expect([readdirSync(directory), warnings]).toEqual([['seal.key', 'seal.pub'], []]);
  expect(statSync(join(directory, 'seal.key')).mode & 0o777).toBe(0o600);
  expect((await readPublicKey(publicPath!)).equals(createPublicKey(key))).toBe(true);
});

it('seals with a key of its own if the folder does not answer in time', async () => {
  const directory = scratchDirectory();
  const kept = await loadVehicleKey(directory);
  vi.useFakeTimers();
  const loading = loadVehicleKey(directory);
  vi.runAllTimers();
  const { key, warnings } = await loading;
  expect([key.equals(kept.key), warnings]).toEqual([false, [expect.stringContaining('does not answer')]]);
  // The read that was given up ends before its folder is removed.
  await loadVehicleKey(directory);
});

it('never replaces a key file that it cannot understand', async () => {
  const directory = scratchDirectory();
  writeFileSync(join(directory, 'seal.key'), 'half a key');
  await expect(loadVehicleKey(directory)).rejects.toThrow(/seal.key is not an Ed25519 private key/);
  expect(readFileSync(join(directory, 'seal.key'), 'utf8')).toBe('half a key');
});

it("keeps the public half of a key that is gone, for that key's records", async () => {
  const directory = scratchDirectory();
  const old = await loadVehicleKey(directory);
  rmSync(join(directory, 'seal.key'));
  await loadVehicleKey(directory);
  const kept = readdirSync(directory).find((name) => /^seal-[\da-f]{16}\.pub$/.test(name));
  expect((await readPublicKey(join(directory, kept!))).equals(createPublicKey(old.key))).toBe(true);
});

it('warns of a key that others can read', async () => {
  const directory = scratchDirectory();
  await loadVehicleKey(directory);
  chmodSync(join(directory, 'seal.key'), 0o644);
  expect((await loadVehicleKey(directory)).warnings).toEqual([expect.stringContaining('chmod 600')]);
});

it('refuses a named folder that it cannot use, but guards on if the default one is unusable', async () => {
  const file = join(scratchDirectory(), 'file');
  writeFileSync(file, '');
  await expect(loadVehicleKey(file)).rejects.toThrow(UsageError);
  vi.stubEnv('STATE_DIRECTORY', file);
  expect((await loadVehicleKey(undefined)).warnings).toEqual([expect.stringContaining('give --state-dir')]);
});

it.each([
  [{}, join(homedir(), '.local/state/baudguard')],
  [{ XDG_STATE_HOME: 'relative' }, join(homedir(), '.local/state/baudguard')],
  [{ XDG_STATE_HOME: '/x' }, '/x/baudguard'],
  [{ XDG_STATE_HOME: '/x', STATE_DIRECTORY: '/var/lib/a:/var/lib/b' }, '/var/lib/a'],
])('finds its default folder from %j', (env, directory) => {
  expect(defaultStateDir(env)).toBe(directory);
});

it('takes no other kind of key, and no other file, for a public key', async () => {
  const path = join(scratchDirectory(), 'key');
  await expect(readPublicKey(path)).rejects.toThrow(/cannot read the public key .* no such file/);
  for (const text of [
    '',
    'hello',
    generateKeyPairSync('x25519').publicKey.export({ type: 'spki', format: 'pem' }),
  ]) {
    writeFileSync(path, text);
    await expect(readPublicKey(path)).rejects.toThrow(/is not an Ed25519 public key/);
  }
});
