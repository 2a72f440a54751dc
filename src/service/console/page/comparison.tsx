// The context that was frozen at the escalation, beside a later one.
import type { Reason, Situation } from '../../../schema/flow.js';
import { figure } from '../../../wording/figures.js';
import { groundDistanceM, HOME, positionOf } from './places.js';

interface Props {
  before: Situation;
  after: Situation;
  when: string;
  /** What the guard's check has against the ruling. A row is marked only if that names it. */
  objections: readonly Reason[];
}

function rowsOf(before: Situation, after: Situation) {
  const [from, to] = [positionOf(before), positionOf(after)];
  const climbM = from && to ? to.altitude_above_home_m - from.altitude_above_home_m : 0;
  const movedM = from && to ? Math.hypot(groundDistanceM(from, to), climbM) : null;
  const holds = after.guard.interruptions - before.guard.interruptions;
  const both = (words: (situation: Situation) => string) => [before, after].map(words);
  const fromHomeM = (situation: Situation) => {
    const here = positionOf(situation);
    return here ? groundDistanceM(HOME, here) : null;
  };
  return [
    { name: 'Height', cells: both(({ vehicle }) => figure(vehicle.altitude_above_home_m, 'm')), rules: [] },
    { name: 'From home', cells: both((situation) => figure(fromHomeM(situation), 'm')), rules: [] },
    { name: 'Moved', cells: ['–', figure(movedM, 'm')], rules: ['position'] },
    {
      name: 'Battery',
      cells: both(({ vehicle }) => figure(vehicle.battery_percent, '%', 0)),
      rules: ['battery'],
    },
    {
      name: 'Mode',
      cells: both(({ vehicle }) => (vehicle.armed ? (vehicle.mode ?? 'unknown') : 'Disarmed')),
      rules: ['mode', 'armed'],
    },
    { name: 'Holds', cells: ['–', holds > 0 ? String(holds) : 'none'], rules: ['guard'] },
  ];
}

export function Comparison({ before, after, when, objections }: Props) {
  const changes = objections.filter(({ code }) => code === 'state_changed').map(({ rule }) => rule);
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
        {rowsOf(before, after).map(({ name, cells: [then, now], rules }) => {
          const hasChanged = rules.some((rule) => changes.includes(rule));
          return (
            <tr key={name} class={hasChanged ? 'failed' : ''}>
              <th scope="row">{name}</th>
              <td>{then}</td>
              <td>
                {hasChanged && '✕ '}
                {now}
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
