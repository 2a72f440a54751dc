// How large a sealed record grows with PX4's default onboard streams, and how fast it is read and replayed.
// Usage: npm run bench:record
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { common } from 'node-mavlink';
import { FlightLog } from '../src/record/flight-log.js';
import { readMcap } from '../src/record/mcap-reader.js';
import { replayLog } from '../src/tools/replay/replay.js';
import { configSchema } from '../src/schema/config.js';
import type { LinkName } from '../src/schema/events.js';
import { build, FrameWriter } from '../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { ClosedLoop } from '../src/tools/closed-loop/closed-loop.js';

const TARGET_MB_PER_HOUR = 100;
const FLIGHT_S = 120;
const STEP_NS = 10e6;
const SETPOINT_PERIOD_NS = 50e6;
const VELOCITY_ONLY = 0x0dc7;
const LINKS: LinkName[] = [
  { id: 'agent-1', role: 'agent' },
  { id: 'operator-1', role: 'operator' },
];

/** An agent flies circles in gusts, at 20 setpoints a second. */
async function fly(directory: string) {
  const config = configSchema.parse({});
  const wind = { meanNedMps: [0, 3, 0], gustSigmaMps: 1 } as const;
  const vehicle = new SimulatedVehicle({ autopilot: 'px4', airborne: 30, wind });
  const agent = new FrameWriter({ systemId: 1, componentId: 191 });
  const { privateKey: key } = generateKeyPairSync('ed25519');
  const telemetry = { frames: 0, bytes: 0 };
  const loop = new ClosedLoop({
    vehicle,
    config,
    links: LINKS,
    // Round stamps would compress better than a real clock's.
    latenessNs: () => Math.floor(Math.random() * 300e3),
    onRecord: (record) => log.write(record),
    onHeard({ bytes }) {
      telemetry.frames++;
      telemetry.bytes += bytes.length;
    },
  });
  const log: FlightLog = await FlightLog.open({
    directory,
    config,
    links: loop.links,
    snapshot: loop.kernel.snapshot(),
    key,
    onProblem: console.error,
  });

  for (let stepNs = 0; stepNs < FLIGHT_S * 1e9; stepNs += STEP_NS) {
    loop.advanceTo(stepNs / 1e9);
    if (stepNs % SETPOINT_PERIOD_NS === 0) {
      const angleRad = stepNs / 4e9;
      const setpoint = build(common.SetPositionTargetLocalNed, {
        targetSystem: 1,
        targetComponent: 1,
        coordinateFrame: common.MavFrame.LOCAL_NED,
        typeMask: VELOCITY_ONLY,
        vx: 4 * Math.cos(angleRad),
        vy: 4 * Math.sin(angleRad),
      });
      loop.give({ type: 'frame', link: 'agent-1', bytes: agent.encode(setpoint) });
    }
    loop.tick();
  }
  await log.close();
  return { path: log.path, telemetry };
}

async function timesRealTime(work: () => Promise<void>): Promise<string> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return `${((FLIGHT_S * 1e6) / (user + system)).toFixed(0)} times real time`;
}

const directory = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
try {
  const { path, telemetry } = await fly(directory);
  const mbPerHour = (statSync(path).size / 1e6) * (3600 / FLIGHT_S);
  const reading = await timesRealTime(async () => {
    for await (const event of readMcap(path)) {
      if (event.type === 'end' && event.seal.status !== 'valid') throw new Error('the seal is not valid');
    }
  });
  const replaying = await timesRealTime(async () => {
    if ((await replayLog(path)).verdict !== 'same') throw new Error('the replay differs');
  });
  const rates = [telemetry.frames / FLIGHT_S, telemetry.bytes / FLIGHT_S / 1e3];
  console.log(`telemetry: ${rates[0]?.toFixed(0)} frames/s, ${rates[1]?.toFixed(1)} kB/s`);
  console.log(`record: ${mbPerHour.toFixed(1)} MB an hour (target: under ${TARGET_MB_PER_HOUR})`);
  console.log(`reading, with the seals checked: ${reading}`);
  console.log(`replay: ${replaying}`);
  process.exitCode = mbPerHour < TARGET_MB_PER_HOUR ? 0 : 1;
} finally {
  rmSync(directory, { recursive: true });
}
