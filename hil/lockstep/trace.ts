import { headingOf, tiltOf } from '../../src/geometry/quaternion.js';
import { degrees } from '../../src/geometry/trigonometry.js';
import { decode } from '../../src/kernel/mavlink/codec.js';
import { common } from '../../src/kernel/mavlink/dialect.js';
import { VEHICLE } from './aircraft.js';
import type { LockstepFlight, Watcher } from './flight.js';

/** Tells a flight in lines: the truth each second, and what the autopilot and the guard say and do. */
export function trace(flight: LockstepFlight, write: (line: string) => void): Watcher {
  const say = (who: string, text: string): void =>
    write(`${flight.timeS.toFixed(2).padStart(7)} ${who} ${text}`);
  const fixed = (values: readonly number[]): string => values.map((value) => value.toFixed(1)).join(' ');
  let [second, action] = [0, ''];
  return {
    frame(frame) {
      if (frame.messageId !== common.StatusText.MSG_ID || frame.componentId !== VEHICLE.component) return;
      say('autopilot', decode(common.StatusText, frame).text);
    },
    record({ topic, message }) {
      if (topic === '/notices') say('guard', `${message.code}: ${message.message}`);
      if (topic === '/predictions/outcomes' && message.score > 3) {
        say('guard', `bad outcome: ${message.channel} ${message.score.toFixed(1)}`);
      }
      if (topic !== '/actuations') return;
      const now = `${message.decision.kind} (${message.decision.reason}) ${message.reason}`;
      if (now !== action) say('guard', now);
      action = now;
    },
    slice() {
      if (Math.floor(flight.timeS) === second) return;
      second = Math.floor(flight.timeS);
      const { positionNedM, velocityNedMps, attitude } = flight.aircraft.truth;
      const angles = fixed([degrees(tiltOf(attitude)), degrees(headingOf(attitude))]);
      const motion = `NED ${fixed(positionNedM)} m, ${fixed(velocityNedMps)} m/s, tilt and heading ${angles}`;
      const { vx = NaN, vy = NaN, vz = NaN } = flight.agent.latest(common.LocalPositionNed) ?? {};
      say('truth', `${motion}, ${flight.agent.mode}; estimated ${fixed([vx, vy, vz])} m/s`);
    },
  };
}
