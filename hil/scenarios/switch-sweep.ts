// The pilot's switch at 50 timings around the guard's own request for its brake.
// The agent's stream falls silent under a contract, which makes that request come on time and leaves no latch.
import { ZERO } from '../../src/geometry/vector.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import type { Status } from '../flight/track.js';
import { velocityTarget } from '../mavlink/messages.js';
import { flipSwitch, hoverUnder, untilMode } from './manoeuvres.js';

const CONTRACT = { allowed_actions: ['takeoff', 'stop', 'land', 'setpoints'] };
/** The switch's time less the request's: from well before ArduCopter's debounce to after the request has landed. */
const OFFSETS_S = Array.from({ length: 50 }, (_, index) => -0.39 + index * 0.01);
/** The default of `cycle_hz`. */
const CYCLE_S = 0.1;
const WATCH_S = 1.2;
/** ArduCopter's debounce lets the guard prevent a crossing. On PX4 it can only repair one. */
const MAX_OVERRIDDEN_S = { ardupilot: 0, px4: 0.5 };
/** A pilot's mode that PX4 left before telemetry showed it comes back only once radio loss is ruled out. */
const MAX_SETTLING_S = 1.5;
/** On each side of the request, or the sweep has missed it. */
const MIN_TIMINGS = 5;

interface Timing {
  readonly stands: boolean;
  readonly requests: number;
  /** In other modes, after the pilot's had begun. */
  readonly overriddenS: number;
  /** From the switch until the last change of mode. */
  readonly settledS: number;
}

const modeRequests = ({ tap }: Flight, fromS: number) =>
  tap.frames('guard', fromS).filter(({ name }) => name === 'DO_SET_MODE');

/** Resolves to the time of the agent's last setpoint, which is a whole number of cycles after `phaseS`. */
async function handBackAndFallSilent(flight: Flight, phaseS: number): Promise<number> {
  const { agent } = flight;
  agent.stream(velocityTarget(ZERO, 0));
  // PX4 refuses Offboard until setpoints arrive.
  if (flight.firmware.autopilot === 'px4') await sleep(0.4);
  flipSwitch(flight, 'guided');
  await untilMode(flight, 'guided');
  await sleep(0.5);
  agent.stopStream();
  const lastS = phaseS + Math.ceil((nowS() - phaseS) / CYCLE_S) * CYCLE_S;
  await sleep(lastS - nowS());
  agent.link.send(velocityTarget(ZERO, 0));
  return lastS;
}

function overriddenS(statuses: readonly Status[], endS: number): number {
  const first = statuses.findIndex(({ mode }) => mode === 'altitude');
  return statuses.reduce(
    (sumS, { mode, timeS }, index) =>
      index > first && mode !== 'altitude' ? sumS + (statuses[index + 1]?.timeS ?? endS) - timeS : sumS,
    0,
  );
}

/** With no switch in the way. */
async function rehearse(flight: Flight, phaseS: number): Promise<{ silentS: number; requestS: number }> {
  const silentS = await handBackAndFallSilent(flight, phaseS);
  const requestS = await until("the guard's request", 5, () => modeRequests(flight, silentS)[0]?.timeS);
  await untilMode(flight, 'brake');
  flipSwitch(flight, 'altitude');
  await sleep(WATCH_S);
  return { silentS, requestS };
}

async function switchAfter(flight: Flight, phaseS: number, waitS: number): Promise<Timing> {
  const { track } = flight;
  const silentS = await handBackAndFallSilent(flight, phaseS);
  await sleep(silentS + waitS - nowS());
  const switchS = flipSwitch(flight, 'altitude');
  await sleep(WATCH_S);
  if (track.now.mode !== 'altitude') await sleep(WATCH_S);
  const statuses = track.statuses(switchS);
  return {
    stands: track.now.mode === 'altitude',
    requests: modeRequests(flight, silentS).length,
    overriddenS: overriddenS(statuses, nowS()),
    settledS: (statuses.at(-1)?.timeS ?? NaN) - switchS,
  };
}

function sweep(delayMs: number): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { check, firmware, tap, timeline } = flight;
    tap.uplink.delayS = tap.downlink.delayS = delayMs / 1000;
    await hoverUnder(flight, CONTRACT, 10);
    // A silence that begins midway between two cycles always ends in the same one.
    const phaseS = (await rehearse(flight, 0)).requestS + CYCLE_S / 2;
    const { silentS, requestS } = await rehearse(flight, phaseS);

    const timings: Timing[] = [];
    for (const offsetS of OFFSETS_S) {
      const timing = await switchAfter(flight, phaseS, requestS - silentS + offsetS);
      timeline.note('sweep', `${offsetS.toFixed(2)} s: ${JSON.stringify(timing)}`);
      timings.push(timing);
    }
    const count = (fits: (timing: Timing) => boolean): number => timings.filter(fits).length;
    const longestS = (key: 'overriddenS' | 'settledS'): number =>
      Math.max(...timings.map((timing) => timing[key]));
    check.equal(
      "timings that end in the pilot's mode",
      count(({ stands }) => stands),
      OFFSETS_S.length,
    );
    check.atLeast(
      'timings with a request of the guard',
      count(({ requests }) => requests > 0),
      MIN_TIMINGS,
    );
    check.atLeast(
      'timings without one',
      count(({ requests }) => requests === 0),
      MIN_TIMINGS,
    );
    check.report(
      'timings in which it was overridden',
      count((timing) => timing.overriddenS > 0),
    );
    check.atMost(
      'longest time overridden',
      longestS('overriddenS'),
      MAX_OVERRIDDEN_S[firmware.autopilot],
      's',
    );
    check.atMost('longest from the switch until its mode stands', longestS('settledS'), MAX_SETTLING_S, 's');
  }
  return { name: `switch-sweep-${delayMs}ms`, setup: { modeHz: 100 }, fly };
}

export const SWEEPS = [sweep(0), sweep(50)];
