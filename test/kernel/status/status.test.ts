// What the status tells people, beside the simulator's truth.
import { describe, expect, it } from 'vitest';
import { offsetNedM } from '../../../src/geometry/place.js';
import { toGeo } from '../../../src/sim/physics/geodesy.js';
import { storyOf } from '../../../src/wording/flow-story.js';
import { codes, goto, GovernedRig, registered } from '../flows/governed.js';
import { AUTOPILOTS, GPS_LOSS } from '../rig.js';

const missM = (rig, { latitude_deg: latitudeDeg, longitude_deg: longitudeDeg }) =>
  Math.hypot(...offsetNedM(toGeo(rig.vehicle.truth.positionNedM), { latitudeDeg, longitudeDeg }));

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  it('keeps what it last saw, with its age, once telemetry stops', () => {
    const rig = new GovernedRig(autopilot);
    rig.propose(goto(50));
    const seen = rig.run(4).status;
    expect(seen.observed).toMatchObject({ live: true, hears_guard: true, activity: 'flying' });
    rig.downlink.lossShare = 1;
    rig.run(2).order('land');
    const { observed, vehicle, drift } = rig.run(3).status;
    expect(vehicle.latitude_deg).toBeNull();
    expect(observed).toMatchObject({ live: false, activity: 'flying', home: seen.home });
    expect(observed.age_s).toBeCloseTo(5, 0);
    expect(observed.vehicle.mode).toBe(seen.vehicle.mode);
    expect(observed.vehicle.north_of_home_m).toBeCloseTo(seen.vehicle.north_of_home_m, 0);
    expect(observed.place).toMatchObject({ latitude_deg: seen.vehicle.latitude_deg, trusted: true });
    expect([drift.scores, drift.no_data]).toEqual([{}, expect.arrayContaining(['gps_fix'])]);
  });

  it('takes no Land for a landing while the vehicle hears nothing', () => {
    const rig = new GovernedRig(autopilot);
    rig.uplink.lossShare = 1;
    rig.run(1).order('land');
    expect(rig.run(1).status).toMatchObject({
      guard: { decision: 'engage_land' },
      intervention: { cause: null, followed: false },
      observed: { live: true, hears_guard: false, activity: 'flying' },
    });
  });

  it('takes motors that stop high in a landing for a fall', () => {
    const rig = new GovernedRig(autopilot);
    rig.order('land');
    rig.run(3).order('kill');
    expect(rig.run(3).status.observed.activity).toBe('stopped_in_flight');
  });

  it('promises no moment after a GPS jump, and goes on doubting the place that it jumped to', () => {
    const rig = new GovernedRig(autopilot);
    rig.run(8).vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } });
    const { next } = rig.untilDecision('hold').run(0.5).status.intervention;
    const earliestS = rig.nowS + next.in_s;
    rig.until(() => rig.status.latch !== null, 60);
    expect([next.firm, rig.nowS > earliestS - 0.5]).toEqual([false, true]);
    const { place } = rig.run(3).status.observed;
    expect(place.trusted).toBe(false);
    expect(missM(rig, place.last_trusted)).toBeLessThan(missM(rig, place));
  });

  it('gives a lost GPS one cause, and a place that stays still once it has landed', () => {
    const rig = new GovernedRig(autopilot, {}, { airborne: 5 });
    rig.vehicle.inject(GPS_LOSS);
    rig.untilDecision('hold');
    const causes = new Set();
    while (rig.vehicle.armed && rig.nowS < 60) causes.add(rig.run(0.2).status.intervention.cause);
    const landed = rig.run(1.5).status.observed;
    const { observed, intervention, drift } = rig.run(4).status;
    expect([...causes.add(intervention.cause)]).toEqual(['gps_fix']);
    expect(observed).toMatchObject({ activity: 'landed', place: { trusted: false } });
    expect(missM(rig, observed.place)).toBe(missM(rig, landed.place));
    expect(observed.place.last_trusted.flown_s).toBeGreaterThan(3);
    expect(drift.no_data).toContain('gps_position');
  });
});

it('counts down to the next step of a hold, and takes that step then', () => {
  const rig = new GovernedRig('ardupilot');
  rig.vehicle.inject(GPS_LOSS);
  const { next } = rig.untilDecision('hold').run(1).status.intervention;
  const dueS = rig.nowS + next.in_s;
  rig.until(() => rig.decision !== 'hold', 60);
  expect(Math.abs(rig.nowS - dueS)).toBeLessThan(0.5);
  expect([next.step, rig.decision]).toEqual(['land', 'engage_land']);
});

it('says when a hold coasts into a zone, once, and for as long as the vehicle is there', () => {
  const rig = new GovernedRig('ardupilot', undefined, { config: { hold: 'level' } });
  rig.register(registered('survey', { prohibited_zones: [rig.zone(45, 0, 20)] }, { version: '2' }));
  rig.propose(goto(24, 0, 10, { speed_mps: 5 }));
  rig.until(() => rig.vehicle.truth.positionNedM[0] > 15).vehicle.inject(GPS_LOSS);
  rig.run(2).vehicle.clearFaults();
  rig.run(5).order('land');
  rig.until(() => !rig.vehicle.armed, 40).run(1);
  expect(rig.notices('zone_entered')).toMatchObject([{ message: expect.stringContaining('zone "mast"') }]);
  const [{ zone, depth_m }] = rig.status.trespasses;
  expect(zone).toBe('mast');
  expect(Math.abs(depth_m - (20 - rig.distanceFromM([45, 0])))).toBeLessThan(2);
});

it('places a vehicle indoors, from the origin, and keeps that place when it is lost', () => {
  const rig = new GovernedRig('px4', {}, { airborne: undefined });
  rig.tamper = (message) =>
    'relativeAlt' in message || 'approachX' in message || 'fixType' in message ? null : undefined;
  rig.restart().register(registered('survey')).run(4);
  for (const action of [{ type: 'takeoff', altitude_above_home_m: 2 }, goto(3, 0, 2)])
    rig.finish(rig.propose(action));
  rig.downlink.lossShare = 1;
  const place = { latitude_deg: null, north_of_home_m: expect.closeTo(3, -0.3), trusted: true };
  expect(rig.run(2).status.observed).toMatchObject({ live: false, home: null, place });
});

it('says that a Resume leaves a landing, or a suspension, as it is', () => {
  const rig = new GovernedRig('ardupilot');
  rig.order('suspend', { agent_id: 'survey' });
  expect(rig.order('resume').message).toMatch(/still suspended/);
  rig.order('land');
  expect(rig.run(1.5).order('resume').message).toMatch(/still landing/);
  expect(rig.run(0.5).status.observed.activity).toBe('landing');
});

describe('a dry run', () => {
  function forecastThenRule(rig, flow, ruling, action?) {
    const before = rig.kernel.snapshot();
    const forecast = rig.kernel.dryRun(flow.dfid, { ruling, action }, rig.nowS * 1e9);
    expect(rig.kernel.snapshot()).toBe(before);
    const ruled = rig.rule(flow, ruling, action);
    expect([ruled.state, codes(ruled)]).toEqual([forecast.state, codes(forecast)]);
    return forecast;
  }

  it('foretells what the ruling does, and changes nothing', () => {
    const rig = new GovernedRig('ardupilot').register(registered('survey'), registered('other'));
    const [first, second] = [30, 31].map((heightM) => rig.propose(goto(0, 0, heightM)));
    const others = rig.propose(goto(8), { agent: 'other' });
    expect(codes(forecastThenRule(rig.run(0.2), first, 'OVERRIDE'))).toEqual(['vehicle_busy']);
    rig.finish(others);
    expect(forecastThenRule(rig, second, 'MODIFY', { type: 'stop' }).state).toBe('EXECUTING');
    expect(rig.kernel.dryRun(second.dfid, { ruling: 'OVERRIDE' }, rig.nowS * 1e9)).toBeUndefined();
  });
});

it('keeps every ruling, with the action that it was about', () => {
  const rig = new GovernedRig('ardupilot');
  const flow = rig.propose(goto(0, 0, 30));
  rig.uplink.lossShare = 1;
  rig.rule(flow, 'MODIFY', goto(0, 0, 14));
  expect(rig.finish(flow).state).toBe('ESCALATED');
  expect(rig.rule(flow, 'OVERRIDE').rulings).toMatchObject([
    { ruling: 'MODIFY', about: goto(0, 0, 30), modified: goto(0, 0, 14), reasons: [{ value: 30 }] },
    { ruling: 'OVERRIDE', about: goto(0, 0, 14), modified: null, reasons: [{ code: 'execution_failed' }] },
  ]);
  const story = storyOf(rig.flow(flow)).map(({ title, detail }) => `${title} ${detail}`);
  expect(story.join(' ')).toMatch(
    /ruling: .* 30.m .*MODIFY by .*Changed to: .* 14.m .*ruling: .* 14.m .*OVERRIDE by/,
  );
});

it('gives the figure that was asked for, however near the limit', () => {
  const rig = new GovernedRig('ardupilot');
  for (const heightM of [20.04, 20.45])
    expect(rig.propose(goto(0, 0, heightM)).reasons[0].value).toBe(heightM);
});
