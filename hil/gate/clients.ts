// Other people's programs, unchanged, through the guard. Each is flown only if its variable says where it is.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { GUARD_PORTS } from '../flight/guard.js';
import { forcedDisarm } from '../mavlink/messages.js';
import { LOOPBACK } from '../mavlink/peer.js';
import { python } from '../scenarios/pymavlink.js';

const EXAMPLE_TIMEOUT_S = 330;
const CONTRACT = {
  allowed_actions: ['takeoff', 'missions', 'stop', 'land', 'rtl'],
  max_speed_mps: 8,
  max_altitude_above_home_m: 40,
  max_distance_from_home_m: 100,
};

/** Returns the lines that it has printed, as they come. */
function follow({ timeline }: Flight, program: ChildProcessWithoutNullStreams): string[] {
  const lines: string[] = [];
  for (const output of [program.stdout, program.stderr]) {
    createInterface(output).on('line', (line) => {
      lines.push(line);
      timeline.note('script', line);
    });
  }
  return lines;
}

/** The offboard example leans by 30° and flies without limits, so it has no contract. */
const mavsdk = (
  folder: string,
  name: string,
  example: string,
  leastHeightM: number,
  contract?: typeof CONTRACT,
): Scenario => ({
  name: `mavsdk-${name}`,
  only: 'px4',
  setup: { withoutRadio: true, onboardRates: true },
  async fly(flight) {
    const { agent, check, guard, track } = flight;
    agent.quit();
    if (contract) await guard.register(contract).then(() => sleep(2));
    const startS = nowS();
    const url = `udpout://${LOOPBACK}:${GUARD_PORTS.agent}`;
    const program = spawn(join(folder, example), [url], { timeout: EXAMPLE_TIMEOUT_S * 1000 });
    follow(flight, program);
    await once(program, 'close');
    check.equal("the example's exit code", program.exitCode, 0);
    check.atLeast(
      'greatest height',
      track.peak(({ heightM }) => heightM, startS),
      leastHeightM,
      'm',
    );
    check.atMost('height at the end', track.now.heightM, 0.3, 'm');
    check.equal('refusals', guard.saidWords('refused'), []);
    check.equal('holds and latches', guard.said('hold_started').length + guard.said('latched').length, 0);
  },
});

/** On the ground: MAVProxy on the operator's link prints what the guard says of a Kill. */
const mavproxy = (script: string): Scenario => ({
  name: 'mavproxy',
  async fly(flight) {
    const { check, directory, operator } = flight;
    const flags = [
      `--master=udpout:${LOOPBACK}:${GUARD_PORTS.operator}`,
      '--default-modules=misc',
      '--non-interactive',
    ];
    const program = spawn(python(), ['-u', script, ...flags], {
      cwd: directory,
      env: { ...process.env, HOME: directory },
    });
    const lines = follow(flight, program);
    const prints = (text: string) => lines.some((line) => line.includes(text));
    await until('MAVProxy to find the vehicle', 60, () => prints('online system'));
    operator.send(forcedDisarm());
    await until("the guard's text in MAVProxy", 10, () => prints('baudguard:'));
    check.equal(
      'vehicles that MAVProxy went online with',
      lines.filter((line) => line.includes('online system')).length,
      1,
    );
    program.kill('SIGKILL');
  },
});

const { BAUDGUARD_MAVSDK: examples, BAUDGUARD_MAVPROXY: station } = process.env;

export const CLIENTS: readonly Scenario[] = [
  ...(examples
    ? [
        mavsdk(examples, 'offboard', 'offboard', 15),
        mavsdk(examples, 'mission', 'fly_mission', 9, CONTRACT),
        mavsdk(examples, 'takeoff', 'takeoff_and_land', 1.5, CONTRACT),
      ]
    : []),
  ...(station ? [mavproxy(station)] : []),
];
