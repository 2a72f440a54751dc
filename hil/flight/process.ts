// One flight, in a network namespace of its own:
//
//   agent ────┬─ guard ── tap ── firmware ── simulator
//   operator ─┘                      └─ side link, radio and truth
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { common, minimal } from 'node-mavlink';
import { startArduCopter } from '../firmware/ardupilot.js';
import type { Fault, Firmware } from '../firmware/firmware.js';
import { startPx4 } from '../firmware/px4.js';
import { readVersion } from '../firmware/side-link.js';
import { heartbeat } from '../mavlink/messages.js';
import { Peer } from '../mavlink/peer.js';
import { SCENARIOS } from '../scenarios/index.js';
import { Agent } from './agent.js';
import { Checks } from './checks.js';
import { every, nowS, until } from './clock.js';
import type { Scenario } from './flight.js';
import { Guard, GUARD_PORTS } from './guard.js';
import { jobSchema, OUTCOME_FILE, type Outcome } from './job.js';
import { COMPONENTS, Tap } from './tap.js';
import { Timeline } from './timeline.js';
import { Track } from './track.js';

const TAP_PORT = 14555;
const GROUND_STATION = { system: 255, component: COMPONENTS.operator };
/** Slower than this, and the guard's timers no longer mean to the vehicle what they should. */
const MIN_PACE = 0.9;

const job = jobSchema.parse(JSON.parse(process.argv[2] ?? ''));
const { directory } = job;
const check = new Checks();
const outcome: Outcome = { checks: check.all };
const timeline = new Timeline(directory);
const track = new Track(timeline);

async function run(scenario: Scenario): Promise<void> {
  const tap = new Tap(TAP_PORT, GUARD_PORTS.autopilot, timeline);
  const start = { px4: startPx4, ardupilot: startArduCopter }[job.autopilot];
  const firmware = await start({
    ...job,
    setup: scenario.setup ?? {},
    companionPort: TAP_PORT,
    track,
  });
  for (const [name, text] of Object.entries(scenario.files ?? {})) {
    writeFileSync(join(directory, name), text, { mode: 0o600 });
  }
  const guard = new Guard({ ...job, config: scenario.config, http: scenario.http }, timeline);
  try {
    outcome.firmware = await readVersion(firmware.sideLink);
    await fly(scenario, firmware, guard, tap);
  } catch (error) {
    noteError(error);
  }
  const exitCode = await guard.stop();
  firmware.stop();
  check.equal("the guard's exit code", exitCode, 0);
  check.equal('stray bytes on the wire', tap.unframedBytes, 0);
  if (!scenario.bypassesGuard)
    check.equal('reports of side setpoints', guard.said('side_setpoints').length, 0);
  const reports = await guard.verify();
  const verdicts = [...new Set(reports.map(({ verdict }) => verdict))];
  check.equal('verify', verdicts, job.monitor || scenario.doubts ? 'inconclusive' : 'holds');
  const doubts = reports.flatMap((report) => report.doubts.map(({ kind }) => kind));
  if (scenario.doubts) check.equal('its doubts', doubts, scenario.doubts);
}

async function fly(scenario: Scenario, firmware: Firmware, guard: Guard, tap: Tap): Promise<void> {
  await until('the guard to be ready', 30, () => guard.said('ready').length > 0);
  const agent = new Agent(firmware);
  const operator = Peer.overUdp(GROUND_STATION, firmware.sideLink.vehicle, GUARD_PORTS.operator);
  operator.on(common.StatusText, ({ text }) => timeline.note('autopilot', text.trim()));
  every(1, () => operator.send(heartbeat(minimal.MavType.GCS)));
  const setFault = (active: boolean) => (fault: Fault) => {
    firmware.setFault(fault, active);
    timeline.note('harness', `${fault} ${active ? 'begins' : 'ends'}`);
    return nowS();
  };
  const startS = nowS();
  const faults = { inject: setFault(true), mend: setFault(false) };
  await scenario.fly({ firmware, guard, agent, operator, tap, track, timeline, check, directory, ...faults });
  check.atLeast('simulated over real time', track.pace(startS), MIN_PACE, '×');
}

function noteError(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  outcome.error ??= message;
  timeline.note('harness', message);
}

/** The kernel ends the rest of the namespace's processes with this one. */
function finish(): never {
  writeFileSync(join(directory, 'truth.csv'), track.toCsv());
  writeFileSync(join(directory, OUTCOME_FILE), JSON.stringify(outcome));
  process.exit(0);
}

function abandon(reason: unknown): never {
  noteError(reason);
  finish();
}

process.on('uncaughtException', abandon).on('SIGINT', abandon);
const scenario =
  SCENARIOS.find(({ name }) => name === job.scenario) ?? abandon(`no scenario ${job.scenario}`);
if (Object.keys(networkInterfaces()).join() !== 'lo')
  abandon('firmware runs only where loopback is the only network');
await run(scenario).then(finish, abandon);
