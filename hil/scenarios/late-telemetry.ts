// Telemetry falls behind, as in a radio's buffer, while the agent heads for a prohibited zone.
import { horizontalLength, subtract, type Vector3 } from '../../src/geometry/vector.js';
import { toGeo } from '../../src/sim/physics/geodesy.js';
import { every, nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import type { Sample } from '../flight/track.js';
import { velocityTarget } from '../mavlink/messages.js';
import { hoverUnder } from './manoeuvres.js';

const CENTRE_NED_M: Vector3 = [100, 0, 0];
const RADIUS_M = 30;
const SPEED_MPS = 6;
/** Slow enough that no gap between two samples gives it away. */
const GROWTH_S_PER_S = 0.3;
const { latitudeDeg, longitudeDeg } = toGeo(CENTRE_NED_M);
const CONTRACT = {
  allowed_actions: ['takeoff', 'stop', 'land', 'setpoints'],
  max_speed_mps: 8,
  prohibited_zones: [{ name: 'mast', center: [latitudeDeg, longitudeDeg], radius_m: RADIUS_M }],
};

const depthM = ({ positionNedM }: Sample): number =>
  RADIUS_M - horizontalLength(subtract(positionNedM, CENTRE_NED_M));

/** Resolves to the time at which the agent set off, once the vehicle has stopped. */
async function checkStopsOutside(flight: Flight, delayS: number): Promise<number> {
  const { agent, check, tap, timeline, track } = flight;
  const startS = await hoverUnder(flight, CONTRACT, 6);
  agent.stream(velocityTarget([SPEED_MPS, 0, 0], 0));
  await until('cruising speed', 10, () => track.now.speedMps > SPEED_MPS - 0.5);
  const lateS = nowS();
  timeline.note('harness', `telemetry falls behind, by up to ${delayS} s`);
  every(0.05, () => (tap.downlink.delayS = Math.min((nowS() - lateS) * GROWTH_S_PER_S, delayS)));
  await until('the vehicle to stop', 30, () => track.now.speedMps < 0.3);
  await sleep(Math.max(6, lateS + delayS / GROWTH_S_PER_S + delayS - nowS()));
  check.atLeast('margin to the zone', -track.peak(depthM, startS), 0, 'm');
  check.report('modes', track.modes(startS).join(', '));
  return startS;
}

const lateTelemetry: Scenario = {
  name: 'late-telemetry',
  async fly(flight) {
    const startS = await checkStopsOutside(flight, 0.6);
    flight.check.equal(
      'holds and latches',
      flight.guard.said('hold_started').length + flight.guard.said('latched').length,
      0,
    );
    flight.check.equal('modes after the stop', flight.track.modes(startS), 'guided');
  },
};

const staleTelemetry: Scenario = {
  name: 'stale-telemetry',
  http: true,
  async fly(flight) {
    await checkStopsOutside(flight, 2.5);
    flight.check.none(
      'mode requests of the guard, which cannot see the mode',
      flight.tap.frames('guard', nowS() - 6).filter(({ name }) => name === 'DO_SET_MODE'),
    );
    flight.check.equal('status says OK', (await flight.guard.status()).ok, false);
  },
};

export const LATE_TELEMETRY = [lateTelemetry, staleTelemetry];
