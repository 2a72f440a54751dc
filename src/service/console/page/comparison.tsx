// The context that was frozen at the escalation (T0), beside a later one.
import type { Situation } from '../../../schema/flow.js';
import type { GuardStatus } from '../../../schema/views.js';
import { groundDistanceM, HOME, positionOf } from './places.js';
import { figure } from './words.js';

type Envelope = GuardStatus['envelope'];

export interface Row {
  name: string;
  before: string;
  after: string;
  /** By enough for the just-in-time check to object. Only the guard can say for sure. */
  changed: boolean;
}

export function compare(before: Situation, after: Situation, envelope: Envelope): Row[] {
  const [from, to] = [positionOf(before), positionOf(after)];
  const climbM = from && to ? to.altitude_above_home_m - from.altitude_above_home_m : 0;
  const movedM = from && to ? Math.hypot(groundDistanceM(from, to), climbM) : null;
  const drained = (before.vehicle.battery_percent ?? 0) - (after.vehicle.battery_percent ?? 0);
  const holds = after.guard.interruptions - before.guard.interruptions;
  const row = (name: string, words: (situation: Situation) => string, changed = false): Row => ({
    name,
    before: words(before),
    after: words(after),
    changed,
  });
  return [
    row('Height', ({ vehicle }) => figure(vehicle.altitude_above_home_m, 'm')),
    row('From home', (situation) => {
      const here = positionOf(situation);
      return figure(here ? groundDistanceM(HOME, here) : null, 'm');
    }),
    {
      name: 'Moved',
      before: '–',
      after: figure(movedM, 'm'),
      changed: (movedM ?? Infinity) > envelope.position_m,
    },
    row(
      'Battery',
      ({ vehicle }) => figure(vehicle.battery_percent, '%', 0),
      drained > envelope.battery_percent,
    ),
    row(
      'Mode',
      ({ vehicle }) => (vehicle.armed ? (vehicle.mode ?? 'unknown') : 'Disarmed'),
      before.vehicle.armed !== after.vehicle.armed,
    ),
    { name: 'Holds', before: '–', after: holds > 0 ? String(holds) : 'none', changed: holds > 0 },
  ];
}

export function Comparison({ rows, when }: { rows: readonly Row[]; when: string }) {
  return (
    <table class="comparison">
      <thead>
        <tr>
          <td />
          <th scope="col">When asked</th>
          <th scope="col">{when}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, before, after, changed }) => (
          <tr key={name} class={changed ? 'failed' : ''}>
            <th scope="row">{name}</th>
            <td>{before}</td>
            <td>{changed ? `✕ ${after}` : after}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
