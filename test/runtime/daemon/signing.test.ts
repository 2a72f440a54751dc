import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { common } from 'node-mavlink';
import { expect, test } from 'vitest';
import { sign } from '../../../src/runtime/signing/signature.js';
import { arrives, eventually, scratchFolder, udpEnd } from '../links/far-ends.js';
import { clientHeartbeat, commandLong, noise, SCRIPT, vehicleHeartbeat } from '../links/frames.js';
import { baudguard, startGuard } from './guard-process.js';

const KEY = noise(32);
/** In 2074, whatever this computer's date. */
const AUTOPILOT_TIME = 1.88e14;
const signed = (bytes: Buffer) => Buffer.from(sign(KEY, bytes, { linkId: 1, timestamp: AUTOPILOT_TIME }));

test('with a key the guard signs its own frames alone, and its record replays without the key', async () => {
  const folder = scratchFolder();
  const autopilot = await udpEnd();
  writeFileSync(join(folder, 'signing.key'), KEY.toString('hex'), { mode: 0o600 });
  writeFileSync(
    join(folder, 'guard.yaml'),
    `autopilot: udpout://127.0.0.1:${autopilot.port}\nagents: [udpin://:0]\nsigning: { key_file: signing.key }`,
  );
  const guard = await startGuard(['--config', join(folder, 'guard.yaml')]);
  const agent = await udpEnd(guard.port('agent-1'));
  const own = () => autopilot.inbox.packets.filter(({ header }) => header.compid === 194);
  await eventually(() => expect(own()).not.toEqual([]));
  await autopilot.send(signed(vehicleHeartbeat()));
  await eventually(() => expect(own().at(-1)?.signature?.timestamp).toBeGreaterThan(AUTOPILOT_TIME));

  const land = commandLong(common.MavCmd.NAV_LAND, 0, SCRIPT);
  const passing = [clientHeartbeat(1), signed(clientHeartbeat(2))];
  for (const frame of [land, ...passing]) await agent.send(frame);
  for (const frame of passing) await arrives(frame, autopilot);
  expect(await guard.logged('signature_refused', 'agent-1')).toMatchObject({ cause: 'unsigned' });
  expect(autopilot.inbox.has(land)).toBe(false);
  expect(own().every((packet) => packet.signature?.matches(KEY))).toBe(true);

  await guard.stop();
  expect(JSON.stringify(guard.lines)).not.toContain(KEY.toString('hex'));
  writeFileSync(join(folder, 'signing.key'), '');
  expect(await baudguard(['replay', guard.logPath])).toMatchObject({ code: 0 });
});
