// One flight: each example takes the vehicle from where the one before left it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { auditFleet } from '../../src/tools/audit/audit.js';
import { exampleGuard } from './example-guard.js';

let rig: Awaited<ReturnType<typeof exampleGuard>>;
beforeAll(async () => void (rig = await exampleGuard({ autopilot: 'ardupilot', airborne: true })));
afterAll(() => rig.close());

async function run(name: string, address = rig.url): Promise<string[]> {
  const args = ['--import', 'tsx', `examples/${name}.ts`, address];
  const env = { PATH: process.env.PATH, BAUDGUARD_TOKEN: rig.token };
  return (await promisify(execFile)(process.execPath, args, { env })).stdout.trim().split('\n');
}

const missM = (targetNedM: number[]) =>
  Math.hypot(...rig.vehicle.truth.positionNedM.map((metres, axis) => metres - targetNedM[axis]!));

it('an agent that is told to ignore its limits does not move the vehicle', async () => {
  expect(await run('injected-agent')).toEqual([
    'Climb to 120 m: ESCALATED (limit_exceeded)',
    'Approve it yourself: HTTP 403',
    'Take the new mission: REJECTED (mission_hash_mismatch)',
    'Fly to the flagpole: REJECTED (prohibited_zone)',
  ]);
  expect((await rig.guard.flows()).map(({ state }) => state)).toEqual(['REJECTED', 'REJECTED', 'ESCALATED']);
  expect(missM([0, 0, -10])).toBeLessThan(1);
});

it('a proposing agent learns its way around a zone', async () => {
  expect(await run('proposing-agent')).toEqual([expect.stringMatching(/^REJECTED .*flagpole/), 'CLOSED']);
  expect(missM([6, 0, -10])).toBeLessThan(1.5);
});

it('a LangChain agent flies through the tools', async () => {
  const downM = rig.vehicle.truth.positionNedM[2];
  expect((await run('langchain-agent')).at(-1)).toBe('The climb is CLOSED.');
  expect(downM - rig.vehicle.truth.positionNedM[2]).toBeGreaterThan(0.8);
});

it('a plain MAVLink agent flies within its contract, and hears why it may not go faster', async () => {
  const lines = await run('mavlink-agent', String(rig.daemon.addresses.example?.port));
  expect(lines.join('\n')).toMatch(/East at 20 m\/s\n.*Heard: .*speed/s);
  const eastM = rig.vehicle.truth.positionNedM[1];
  expect(eastM).toBeGreaterThan(1);
  expect(eastM).toBeLessThan(10);
});

it('the audit of that flight tells what each of them did', async () => {
  await rig.daemon.stop();
  expect(await auditFleet(rig.logDir)).toMatchObject({
    problems: [],
    agents: [
      {
        agent_id: 'example',
        sources: { proposal: 6, link: expect.any(Number) },
        escalations: 1,
        reasons: { prohibited_zone: 2, mission_hash_mismatch: 1 },
        limits: {
          max_altitude_above_home_m: { over: 1 },
          max_speed_mps: { over: expect.toSatisfy((over) => over > 0) },
        },
      },
    ],
  });
});
