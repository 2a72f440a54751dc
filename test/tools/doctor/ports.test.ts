// Links that will not open, on real devices and sockets.
import { chmodSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { examine } from '../../../src/tools/doctor/examine.js';
import { openLink } from '../../../src/runtime/links/link.js';
import { configSchema } from '../../../src/schema/config.js';
import { baudguard } from '../../runtime/daemon/guard-process.js';
import { HAS_SOCAT, scratchFolder, serialEnd, udpEnd } from '../../runtime/links/far-ends.js';

const NOBODY = 65_534;

async function codesFor(url: string) {
  const { findings } = await examine(url, configSchema.parse({}), new AbortController().signal);
  return findings.map(({ code }) => code);
}

async function terminal() {
  const path = join(scratchFolder(), 'tty');
  await serialEnd(path);
  return realpathSync(path);
}

test('a missing device exits 1 with JSON alone, and a bad URL exits 2', async () => {
  const [missing, bad] = await Promise.all([
    baudguard(['doctor', '--autopilot', './ttyNONE', '--json']),
    baudguard(['doctor', '--autopilot', 'ftp://x']),
  ]);
  expect([missing.code, bad.code, bad.stdout]).toEqual([1, 2, '']);
  expect(JSON.parse(missing.stdout)).toMatchObject({ ok: false, findings: [{ code: 'no_device' }] });
});

test('a UDP port that is taken is busy', async () => {
  expect(await codesFor(`udpin://127.0.0.1:${(await udpEnd()).port}`)).toEqual(['port_busy']);
});

test.skipIf(!HAS_SOCAT)('a serial port that the guard has is busy', async () => {
  const device = await terminal();
  const link = await openLink(device, { onFrame: () => undefined });
  onTestFinished(() => link.close());
  expect(await codesFor(device)).toEqual(['port_busy']);
});

test.skipIf(!HAS_SOCAT)("a port that is not this user's has no permission", async () => {
  const device = await terminal();
  chmodSync(device, 0);
  // Root may open anything. The binding is loaded first, since nobody may be able to read it.
  const isRoot = process.geteuid?.() === 0;
  await import('serialport');
  if (isRoot) process.seteuid?.(NOBODY);
  const codes = await codesFor(device).finally(() => isRoot && process.seteuid?.(0));
  expect(codes).toEqual(['no_permission']);
});
