import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, it, onTestFinished, vi } from 'vitest';
import { OwnFolders } from '../../../src/runtime/daemon/own-folders.js';
import { isLocked, lockFolder } from '../../../src/runtime/daemon/folder-lock.js';

const BUILT = new URL('../../../dist/runtime/daemon/folder-lock.js', import.meta.url).href;
const newFolder = () => mkdtempSync(join(inject('runFolder'), 'lock-'));

it('gives a folder to one of many that ask at once, and to the next when that one lets go', async () => {
  const folder = newFolder();
  const locks = (await Promise.all([1, 2, 3, 4].map(() => lockFolder(folder)))).filter(Boolean);
  expect([locks.length, await isLocked(folder)]).toEqual([1, true]);

  const waiting = lockFolder(folder, 60_000);
  await locks[0].release();
  const next = await waiting;
  expect(await lockFolder(folder)).toBeUndefined();
  await next.release();
  expect([await isLocked(folder), readdirSync(folder)]).toEqual([false, []]);
});

it('frees the folder of a guard that is killed, though its child lives on', async () => {
  const folder = newFolder();
  const script = `
    import { spawn } from 'node:child_process';
    import { lockFolder } from '${BUILT}';
    globalThis.lock = await lockFolder(process.argv[1]);
    console.log(String(spawn('sleep', ['60']).pid));`;
  const guard = spawn(process.execPath, ['--input-type=module', '-e', script, folder]);
  const childPid = Number(await once(guard.stdout, 'data'));
  onTestFinished(() => void process.kill(childPid));
  expect(await isLocked(folder)).toBe(true);

  guard.kill('SIGKILL');
  await once(guard, 'exit');
  expect(await isLocked(folder)).toBe(false);
});

it('lets one guard use a folder for its state and its records, by any path', async () => {
  const [folder, own, other] = [newFolder(), new OwnFolders(), new OwnFolders()];
  symlinkSync(folder, `${folder}-link`);
  await own.claim('state', folder);
  await own.claim('log', `${folder}-link`);
  await expect(other.claim('log', folder)).rejects.toThrow('another guard is using');
  await own.release();
  expect(await isLocked(folder)).toBe(false);
});

it.runIf(process.platform === 'linux')('names the program that is missing', async () => {
  vi.stubEnv('PATH', newFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(lockFolder(newFolder())).rejects.toThrow('flock is not installed');
});
