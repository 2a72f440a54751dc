// A simulated ArduCopter in real time, and the built guard between it, an agent and an operator.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { common } from 'node-mavlink';
import { expect } from 'vitest';
import { openLink } from '../../../src/runtime/links/link.js';
import type { Health } from '../../../src/schema/health.js';
import { FrameWriter } from '../../../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../../../src/sim/simulated-vehicle.js';
import { eventually, scratchFolder, tcpClient } from '../links/far-ends.js';
import { SCRIPT } from '../links/frames.js';
import { onFinished } from '../links/session.js';
import { startGuard } from './guard-process.js';

/** So that a loaded test machine is not taken for a dead link. */
const PATIENT = { max_attitude_age_s: 2, max_position_age_s: 5, max_estimator_age_s: 10 };

export const fromScript = (message) => Buffer.from(new FrameWriter(SCRIPT).encode(message));

/** Until the session ends, or the returned function is called. */
export function repeat(periodMs: number, act: () => unknown): () => void {
  const timer = setInterval(act, periodMs);
  onFinished(() => clearInterval(timer));
  return () => clearInterval(timer);
}

/** Flies until the session ends, and gives `send` each frame of its own. */
export function flyInRealTime(send: (frame: Uint8Array) => void) {
  const vehicle = new SimulatedVehicle({ autopilot: 'ardupilot', airborne: 30, seed: 1 });
  const startMs = performance.now();
  repeat(40, () => vehicle.advanceTo((performance.now() - startMs) / 1000).forEach((frame) => send(frame)));
  return vehicle;
}

export async function vehicleOnUdp() {
  const link = await openLink('udpin://:0', { onFrame: (bytes) => vehicle.receive(bytes) });
  const vehicle = flyInRealTime((frame) => link.send(frame));
  onFinished(() => link.close());
  return { vehicle, url: `udpout://:${link.address?.port}` };
}

export function guardFolder(settings = {}): string {
  const folder = scratchFolder();
  writeFileSync(
    join(folder, 'guard.yaml'),
    JSON.stringify({ state_dir: 'state', level: PATIENT, ...settings }),
  );
  return folder;
}

/** Resolves once the guard is ready to guard. */
export async function guardIn(folder: string, autopilotUrl: string, flags: string[] = []) {
  const links = ['--autopilot', autopilotUrl, '--agent', 'tcpin://:0', '--operator', 'tcpin://:0'];
  const guard = await startGuard(['--config', 'guard.yaml', ...links, ...flags], folder, { sabotaged: true });
  const [agent, operator] = [
    await tcpClient(guard.port('agent-1')),
    await tcpClient(guard.port('operator-1')),
  ];
  await guard.logged('ready');
  const url = async () => (await guard.logged('http_listening')).url ?? '';
  const texts = () =>
    operator.inbox.packets
      .filter(({ header }) => header.msgid === common.StatusText.MSG_ID)
      .map(({ protocol, payload }) => protocol.data(payload, common.StatusText).text);
  return {
    ...guard,
    agent,
    operator,
    url,
    health: async () => (await (await fetch(`${await url()}/v1/health`)).json()) as Health,
    tellsOperator: (text: string) => eventually(() => expect(texts().join('\n')).toContain(text)),
  };
}
