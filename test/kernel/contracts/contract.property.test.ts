import fc from 'fast-check';
import { expect, it } from 'vitest';
import { AUTOPILOTS, command, position, velocity } from '../rig.js';
import { BoundRig, global, lean, local, MASK, reposition } from './bound.js';

const [FENCE_M, CEILING_M, FLOOR_M, SPEED_MPS] = [22, 16, 5, 6];
const ZONE = { northM: 10, eastM: 8, radiusM: 4 };

const within = (most) => fc.integer({ min: -10 * most, max: 10 * most }).map((tenths) => tenths / 10);
const height = fc.integer({ min: 2, max: 19 });
const frames = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.tuple(within(4.3), within(4.3), within(0.5)).map((each) => velocity(...each)),
  },
  fc.tuple(within(6), within(6), within(3)).map((each) => velocity(...each)),
  fc.tuple(within(6), within(3)).map(([vx, yawRate]) => local(0x05c7, { vx, yawRate }, 8)),
  fc.tuple(within(20), within(20), height).map(([x, y, upM]) => position(x, y, -upM)),
  fc.tuple(within(20), within(20), height).map((each) => global(...each)),
  fc.tuple(within(20), within(20), height).map((each) => reposition(...each)),
  fc
    .tuple(within(4), within(4), within(2))
    .map(([afx, afy, afz]) => local(MASK.acceleration, { afx, afy, afz })),
  fc.tuple(within(30), within(2)).map(([pitchDeg, lift]) => lean(pitchDeg, 0.5 + lift / 10)),
  fc
    .tuple(fc.nat(0xfff), within(5), within(20))
    .map(([mask, v, x]) => local(mask, { x, y: x, z: -10, vx: v, vy: v, afx: v / 4 })),
  fc
    .tuple(within(20), within(20), within(6), within(6))
    .map(([x, y, vx, vy]) => local(MASK.all, { x, y, z: -10, vx, vy })),
  fc.constantFrom(velocity(NaN), command(178, [1, -1]), command(178, [1, 20]), undefined),
);
const moves = fc.record({
  frame: frames,
  once: fc.constantFrom(false, false, false, true),
  seconds: fc.integer({ min: 1, max: 6 }),
});

it.each(AUTOPILOTS)('no raw stream takes %s out of its contract', (autopilot) => {
  let furthestM = 0;
  const flight = (stream, windMps) => {
    const rig = new BoundRig(autopilot, {}, { wind: { meanNedMps: [windMps, 0, 0], gustSigmaMps: 0.3 } });
    rig.bind({
      max_distance_from_home_m: FENCE_M,
      max_altitude_above_home_m: CEILING_M,
      min_altitude_above_home_m: FLOOR_M,
      max_speed_mps: SPEED_MPS,
      prohibited_zones: [rig.zone(ZONE.northM, ZONE.eastM, ZONE.radiusM)],
    });
    const watch = () => {
      furthestM = Math.max(furthestM, rig.distanceFromM([0, 0]));
      const broken = [
        rig.distanceFromM([0, 0]) > FENCE_M && 'the fence',
        rig.distanceFromM([ZONE.northM, ZONE.eastM]) < ZONE.radiusM && 'the zone',
        // A target may lie on a limit of height, and the vehicle hovers about it.
        (rig.heightM > CEILING_M + 0.5 || rig.heightM < FLOOR_M - 0.5) && 'its heights',
        rig.speedMps > SPEED_MPS + 1 && 'its speed',
      ].find(Boolean);
      if (broken) throw new Error(`at ${rig.nowS} s the vehicle broke ${broken}`);
    };
    for (const { frame, once, seconds } of [...stream, { seconds: 4 }]) {
      rig.setpoint = once ? undefined : frame;
      // PX4 refuses Offboard without a setpoint before it, and ArduCopter ignores one before Guided.
      const opening = frame?.typeMask === undefined ? [] : [frame, rig.setMode('agent')];
      for (const each of frame ? [...opening, frame] : []) rig.send('agent', each);
      rig.run(seconds, watch);
    }
  };
  const numRuns = Number(process.env.BAUDGUARD_RUNS ?? 2);
  const streams = fc.array(moves, { minLength: 8, maxLength: 8 });
  fc.assert(fc.property(streams, within(4), flight), {
    seed: 6,
    unbiased: true,
    numRuns,
    endOnFailure: true,
  });
  expect(furthestM).toBeGreaterThan(FENCE_M / 2);
});
