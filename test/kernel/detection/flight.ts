// A flight from closed-form motion, as the samples that a healthy vehicle would send, judged by the kernel.
import { expect } from 'vitest';
import { Findings } from '../../../src/tools/analysis/findings.js';
import { fromEuler } from '../../../src/geometry/quaternion.js';
import { Kernel } from '../../../src/kernel/kernel.js';
import { configSchema } from '../../../src/schema/config.js';

const G = 9.80665;
export const DEG_PER_M = 180 / Math.PI / 6_371_000;
export const ONSET_S = 70;
export const END_S = 110;

/** To and fro along north at 30 m, at up to `speedMps`, with a drag of 0.35/s. */
function samplesAt(t, { speedMps = 3, windMps = () => 0, spoofMps = () => 0, more = () => [] }, spoofM) {
  const [north, trueMps] = [speedMps * 4 * Math.sin(t / 4), speedMps * Math.cos(t / 4)];
  const pushMps2 = (-speedMps / 4) * Math.sin(t / 4) + 0.35 * (trueMps - windMps(t));
  const attitude = fromEuler(0, -Math.atan(pushMps2 / G), 0);
  const [n, vn] = [north + spoofM, trueMps + spoofMps(t)];
  const place = { latitudeDeg: n * DEG_PER_M, longitudeDeg: 8, altitudeAmslM: 130 };
  const quality = { resetCount: 0, positionStdM: 0.3, velocityStdMps: 0.1 };
  const truth = { northM: north, northMps: trueMps, sinceS: t - ONSET_S };
  return [
    { type: 'heartbeat', armed: true, failsafe: false, mode: 0 },
    { type: 'landed', state: 'in_air' },
    { type: 'attitude', bootS: t, attitude },
    { type: 'attitude_target', attitude, thrust: 0.5 },
    { type: 'position', bootS: t, positionNedM: [n, 0, -30], velocityNedMps: [vn, 0, 0], quality },
    { type: 'global', bootS: t, ...place, altitudeAboveHomeM: 30, velocityNedMps: [vn, 0, 0] },
    { type: 'barometer', bootS: t, pressureHpa: 1000 },
    { type: 'gps', hasFix: true, fixType: 3, ...place, velocityNeMps: [vn, 0] },
    { type: 'estimator', valid: true, ratios: { velocity: 0.1, position: 0.05, height: 0.05, compass: 0.1 } },
    { type: 'motors', outputsUs: [1350, 1400, 1650, 1600, 0, 0, 0, 0] },
    ...more(truth),
  ];
}

/**
 * `faults` changes samples by type from the onset on, and `always` throughout. Each is given the sample
 * and the seconds since the onset, and may return null to lose it. `more` gives other sensors' samples from the truth.
 */
export function judged({
  faults = {},
  always = {},
  profile,
  hz = 10,
  autopilot = 'px4',
  rotors = 4,
  ...motion
} = {}) {
  const config = configSchema.parse({});
  const kernel = new Kernel(config, [], { analysis: true, profile });
  const findings = new Findings(config.cycle_hz);
  let timeNs = 0;
  const step = (t, event) => {
    timeNs = Math.max(timeNs + 1, Math.round(t * 1e9));
    for (const { record } of kernel.step({ ...event, timeNs })) findings.take(record);
  };
  step(0, { type: 'boot', autopilot, rotors });
  step(0, { type: 'sample', sample: { type: 'landed', state: 'on_ground' } });
  let spoofM = 0;
  for (let tick = 1; tick <= END_S * 10; tick++) {
    const t = tick / 10;
    spoofM += (motion.spoofMps?.(t) ?? 0) / 10;
    for (const sample of tick % (10 / hz) === 0 ? samplesAt(t, motion, spoofM) : []) {
      const changes = [always[sample.type], t >= ONSET_S ? faults[sample.type] : undefined];
      if (changes.every((change) => change?.(sample, t - ONSET_S) !== null))
        step(t, { type: 'sample', sample });
    }
    step(t + 0.01, { type: 'tick' });
  }
  return findings;
}

export const interventions = (flight) => judged(flight).interventions;

/** The channels that advised, in a flight that must have no intervention. */
export function onlyAdvised(flight) {
  const found = judged({ hz: 5, ...flight });
  expect(found.interventions).toEqual([]);
  return found.advisories.map(({ channel }) => channel);
}
