// PX4 misreads a setpoint's height above home when home is not at its estimator's origin.
import { common } from 'node-mavlink';
import { expect, it } from 'vitest';
import { registered } from './flows/governed.js';
import { BoundRig, global, HOME_AMSL_M } from './contracts/bound.js';

const ABOVE_SEA_LEVEL = 5;

/** The height estimate sinks by 2 m before the vehicle arms, and home with it. */
function takenOffBelowOrigin() {
  const rig = new BoundRig('px4', {}, { airborne: undefined });
  rig.bind({}, undefined, registered('survey'));
  rig.vehicle.inject({ barometerBiasM: -2, gps: { kind: 'jump', offsetNedM: [0, 0, 2] } });
  const flow = rig.finish(rig.run(30).propose({ type: 'takeoff', altitude_above_home_m: 8 }));
  expect(rig.heard('agent', common.HomePosition).at(-1).z).toBeGreaterThan(1.5);
  return { rig, flow };
}

it('flies a proposed take-off to its height', () => {
  const { rig, flow } = takenOffBelowOrigin();
  expect(flow.state).toBe('CLOSED');
  expect(Math.abs(rig.heightM - 8)).toBeLessThan(1);
});

it('judges a raw setpoint where PX4 will fly it', () => {
  const { rig } = takenOffBelowOrigin();
  expect(rig.verdictOn(global(0, 0, 18))).toBe('max_altitude_above_home_m');
  expect(rig.verdictOn(global(0, 0, HOME_AMSL_M - 2 + 9, ABOVE_SEA_LEVEL))).toBe('passed');
});
