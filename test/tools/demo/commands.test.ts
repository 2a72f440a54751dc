// The built commands, as processes, over real sockets and in real time.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { common, MavLinkProtocolV1, minimal } from 'node-mavlink';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { openLink } from '../../../src/runtime/links/link.js';
import { build, FrameReader, type Message } from '../../../src/sim/protocol/codec.js';
import { MASK, MavCmd, TO_VEHICLE } from '../../sim/bench.js';

const MAIN = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));
const PATIENTLY = { timeout: 60_000, interval: 50 };
const scratch = mkdtempSync(join(tmpdir(), 'baudguard-commands-'));
const children: ChildProcess[] = [];

afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true });
});

function start(...args: string[]) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: scratch });
  children.push(child);
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  return { child, output, exitCode: once(child, 'close').then(([code]) => code as number | null) };
}

describe.concurrent('the command', () => {
  it.each([
    ['px4', 'SIGTERM', minimal.MavAutopilot.PX4],
    ['ardupilot', 'SIGINT', minimal.MavAutopilot.ARDUPILOTMEGA],
  ] as const)(
    'sim as %s obeys a MAVLink 1 script, and exits cleanly on %s',
    async (autopilot, signal, kind) => {
      const sim = start('sim', '--link', 'udpin://127.0.0.1:0', '--autopilot', autopilot, '--airborne');
      const address = await vi.waitUntil(
        () => /listening on ([\d.:]+)/.exec(sim.output.stdout)?.[1],
        PATIENTLY,
      );
      const reader = new FrameReader();
      const latest = new Map<unknown, Message>();
      const link = await openLink(`udpout://${address}`, {
        onFrame(bytes) {
          for (const { message } of reader.push(bytes)) latest.set(message.constructor, message);
        },
      });
      const send = (message: Message) => link.send(new MavLinkProtocolV1(1, 191).serialize(message, 0));
      const poll = { command: MavCmd.REQUEST_MESSAGE, _param1: common.LocalPositionNed.MSG_ID };
      const eastward = { coordinateFrame: 1, typeMask: MASK.velocity, vy: 3 };

      await vi.waitFor(() => {
        send(build(common.SetPositionTargetLocalNed, { ...TO_VEHICLE, ...eastward }));
        send(build(common.CommandLong, { ...TO_VEHICLE, ...poll }));
        const { y, z } = latest.get(common.LocalPositionNed) as common.LocalPositionNed;
        expect(y).toBeGreaterThan(2);
        expect(Math.abs(z + 10)).toBeLessThan(1);
        expect(latest.get(minimal.Heartbeat)).toMatchObject({ autopilot: kind });
      }, PATIENTLY);
      await link.close();
      sim.child.kill(signal);
      expect(await sim.exitCode).toBe(0);
    },
  );

  it.each([
    [['--link', 'carrier-pigeon'], /carrier-pigeon/],
    [['--link', 'udpin://127.0.0.1:0', '--scenario', 'meteor'], /meteor.*nominal/],
  ])('sim refuses %j in one line, with exit code 2', async (args, cause) => {
    const { output, exitCode } = start('sim', ...args);
    expect(await exitCode).toBe(2);
    expect(output.stderr).toMatch(cause);
    expect(output.stderr.trimEnd()).not.toContain('\n');
  });
});
