import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, it, onTestFinished } from 'vitest';
import { isLocked, lockFolder } from '../../../src/runtime/daemon/folder-lock.js';

const BUILT = new URL('../../../dist/runtime/daemon/folder-lock.js', import.meta.url).href;
const newFolder = () => mkdtempSync(join(inject('runFolder'), 'lock-'));

it('gives a folder to one of many that ask at once, and to the next when that one lets go', async () => {
  const folder = newFolder();
  const locks = (await Promise.all([1, 2, 3, 4].map(() => lockFolder('log', folder)))).filter(Boolean);
  expect([locks.length, await isLocked('log', folder), await isLocked('state', folder)]).toEqual([
    1,
    true,
    false,
  ]);

  const waiting = lockFolder('log', folder, 60_000);
  await locks[0].release();
  const next = await waiting;
  expect(await lockFolder('log', folder)).toBeUndefined();
  await next.release();
  expect([await isLocked('log', folder), readdirSync(folder)]).toEqual([false, []]);
});

it('frees the folder of a guard that is killed, though its child lives on', async () => {
  const folder = newFolder();
  const script = `
    import { spawn } from 'node:child_process';
    import { lockFolder } from '${BUILT}';
    globalThis.lock = await lockFolder('state', process.argv[1]);
    console.log(String(spawn('sleep', ['60']).pid));`;
  const guard = spawn(process.execPath, ['--input-type=module', '-e', script, folder]);
  const childPid = Number(await once(guard.stdout, 'data'));
  onTestFinished(() => void process.kill(childPid));
  expect(await isLocked('state', folder)).toBe(true);

  guard.kill('SIGKILL');
  await once(guard, 'exit');
  expect(await isLocked('state', folder)).toBe(false);
});
