// An agent that only proposes, under a contract, and an operator who rules.
import { distanceToPath, horizontal, subtract, type Vector3, ZERO } from '../../src/geometry/vector.js';
import type { Action } from '../../src/schema/action.js';
import type { Flow } from '../../src/schema/flow.js';
import { nowS, sleep, until } from '../flight/clock.js';
import { Desk } from '../flight/desk.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { dropGps, untilHold, untilMode, untilNotice } from './manoeuvres.js';

const CONTRACT = {
  allowed_actions: ['takeoff', 'goto', 'move', 'route', 'stop', 'land', 'rtl'],
  max_speed_mps: 6,
  max_climb_rate_mps: 2,
  max_tilt_deg: 25,
  max_altitude_above_home_m: 8,
  max_distance_from_home_m: 100,
};
const HEIGHT_M = 5;

const waypoint = ([north, east, down]: Vector3) => ({
  north_of_home_m: north,
  east_of_home_m: east,
  altitude_above_home_m: -down,
});
const goto = (placeNedM: Vector3): Action => ({ type: 'goto', ...waypoint(placeNedM) });

const verdict = ({ state, reasons }: Flow) => [state, ...new Set(reasons.map(({ code }) => code))];

export async function takeOffByProposal({ guard, check }: Flight): Promise<Desk> {
  const desk = await Desk.open(guard, CONTRACT);
  check.equal(
    'take-off',
    verdict(await desk.fly({ type: 'takeoff', altitude_above_home_m: HEIGHT_M })),
    'CLOSED',
  );
  return desk;
}

const proposedRoute: Scenario = {
  name: 'proposed-route',
  http: true,
  async fly(flight) {
    const { check, track } = flight;
    const [startS, home] = [nowS(), track.now];
    const desk = await takeOffByProposal(flight);
    const corners: Vector3[] = [
      [50, 0, -HEIGHT_M],
      [50, 15, -7],
    ];
    const route = await desk.fly({ type: 'route', waypoints: corners.map(waypoint), speed_mps: 6 });
    check.equal('route', verdict(route), 'CLOSED');
    const offPathM = (path: Vector3[], placeNedM: Vector3) =>
      distanceToPath(horizontal(subtract(placeNedM, home.positionNedM)), path.map(horizontal));
    check.atMost('miss at its end', offPathM(corners.slice(-1), track.now.positionNedM), 1.5, 'm');
    const furthestM = track.peak(({ positionNedM }) => offPathM([ZERO, ...corners], positionNedM), startS);
    check.atMost('furthest from the path', furthestM, 2, 'm');

    check.equal('landing', verdict(await desk.fly({ type: 'land' })), 'CLOSED');
    check.atMost('height at the end', track.now.heightM, 0.3, 'm');
    check.atMost(
      'speed',
      track.peak(({ speedMps }) => speedMps, startS),
      CONTRACT.max_speed_mps,
      'm/s',
    );
    check.atMost(
      'climb rate',
      track.peak(({ climbMps }) => climbMps, startS),
      CONTRACT.max_climb_rate_mps,
      'm/s',
    );
    check.atMost(
      'tilt',
      track.peak(({ tiltDeg }) => tiltDeg, startS),
      CONTRACT.max_tilt_deg,
      '°',
    );
    check.equal('holds', flight.guard.said('hold_started').length, 0);
  },
};

const override: Scenario = {
  name: 'override',
  http: true,
  async fly(flight) {
    const { check, track } = flight;
    const desk = await takeOffByProposal(flight);
    const [waitS, before] = [nowS(), track.now];
    const tooHigh = await desk.propose(goto([10, 0, -11]));
    check.equal('over the ceiling', verdict(tooHigh), ['ESCALATED', 'limit_exceeded']);
    await sleep(3);
    check.atMost(
      'moved while waiting',
      track.peak((sample) => distanceM(sample, before), waitS),
      1,
      'm',
    );
    check.atMost(
      'height while waiting',
      track.peak(({ heightM }) => heightM, waitS),
      HEIGHT_M + 1,
      'm',
    );
    const approved = await desk.rule(tooHigh, { ruling: 'OVERRIDE' });
    check.equal('after the override', verdict(await desk.outcome(approved)), 'CLOSED');
    check.atLeast('height reached', track.now.heightM, 10, 'm');

    const higher = await desk.propose(goto([10, 0, -15]));
    const faultS = dropGps(flight);
    await untilHold(flight, faultS);
    const refused = await desk.rule(higher, { ruling: 'OVERRIDE' });
    check.equal('an override in a drift', verdict(refused), [
      'REJECTED',
      'state_changed',
      'guard_not_proceeding',
    ]);
    await untilNotice(flight, 'recovered', faultS);
    await sleep(3);
    check.atMost(
      'height after it',
      track.peak(({ heightM }) => heightM, faultS),
      13,
      'm',
    );
    check.equal('return', verdict(await desk.fly({ type: 'rtl' })), 'CLOSED');
    check.atMost('landed from home', distanceM(track.now, before), 2, 'm');
  },
};

const operatorStops: Scenario = {
  name: 'operator-stops',
  http: true,
  async fly(flight) {
    const { check, track } = flight;
    const desk = await takeOffByProposal(flight);
    const far = await desk.propose(goto([90, 0, -HEIGHT_M]));
    await until('cruising speed', 20, () => track.now.speedMps > 4);
    const ordered = track.now;
    check.equal('Stop', await desk.order({ command: 'stop' }), 'confirmed');
    check.equal('the flow', verdict(await desk.outcome(far)), ['ABORTED', 'operator_abort']);
    await sleep(5);
    check.atMost('speed 5 s after Stop', track.now.speedMps, 0.7, 'm/s');
    check.report('distance to stop', distanceM(ordered, track.now), 'm');
    check.equal('a proposal meanwhile', verdict(await desk.propose({ type: 'move', east_m: 3 })), [
      'REJECTED',
      'guard_not_proceeding',
    ]);
    check.equal('Resume', await desk.order({ command: 'resume' }), 'confirmed');
    await sleep(0.3);
    check.equal('a proposal after Resume', verdict(await desk.fly({ type: 'move', east_m: 3 })), 'CLOSED');
    check.equal('Land', await desk.order({ command: 'land' }), 'confirmed');
    await until('disarming after Land', 40, () => !track.now.armed);
  },
};

const killOverCutLink: Scenario = {
  name: 'kill-over-cut-link',
  http: true,
  async fly(flight) {
    const { check, tap, track } = flight;
    const desk = await takeOffByProposal(flight);
    tap.uplink.isCut = true;
    check.equal('Kill', await desk.order({ command: 'kill' }), 'not_confirmed');
    await sleep(0.5);
    tap.uplink.isCut = false;
    const mendedS = nowS();
    await sleep(3);
    check.none(
      'Kills once the link is back',
      tap.frames('guard', mendedS).filter(({ name }) => name === 'COMPONENT_ARM_DISARM'),
    );
    check.equal('armed', track.now.armed, true);
    check.equal('a proposal meanwhile', (await desk.propose({ type: 'move', east_m: 3 })).state, 'REJECTED');
  },
};

const landOverCutLink: Scenario = {
  name: 'land-over-cut-link',
  http: true,
  async fly(flight) {
    const { check, tap, track } = flight;
    const desk = await takeOffByProposal(flight);
    await sleep(2);
    tap.uplink.isCut = true;
    check.equal('Land', await desk.order({ command: 'land' }), 'not_confirmed');
    check.equal('landing meanwhile', track.now.mode === 'land', false);
    tap.uplink.isCut = false;
    const mendedS = nowS();
    await untilMode(flight, 'land');
    check.report('from the link to Land', nowS() - mendedS, 's');
  },
};

export const GOVERNED = [proposedRoute, override, operatorStops, killOverCutLink, landOverCutLink];
