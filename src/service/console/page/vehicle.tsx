// The vehicle as telemetry last showed it. When that is old it stays, greyed, with its age.
import type { GuardStatus } from '../../../schema/views.js';
import { clock, counted, figure } from '../../../wording/figures.js';
import { capitalised } from '../../../wording/words.js';
import { Panel } from './panel.js';
import { groundSpeedMps } from './places.js';
import { activityWords, whereabouts } from './seen.js';

function Facts({ facts, ...props }: { facts: [string, string][]; class: string }) {
  return (
    <dl class={props.class}>
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function wayHome({ battery, way_home: way }: GuardStatus): [string, string][] {
  const { needed_percent: needed, minimum_percent: minimum } = battery;
  if (needed === null && !way) return [];
  const needs = needed === null ? '' : ` needs ${figure(needed, '%', 0)} of the battery, with a reserve`;
  const text = way
    ? `It takes ${clock(way.duration_s)}${needs && `, and${needs}`}.`
    : `None keeps to the limits. A landing here${needs}.`;
  return [
    ['Way home', `${text}${minimum === null ? '' : ` The agent's minimum is ${figure(minimum, '%')}.`}`],
  ];
}

function Progress({ open_flows: flows, photos }: GuardStatus) {
  const progress = flows.find(({ state }) => state === 'EXECUTING')?.progress;
  const words = [
    progress && progress.of > 1 && `Point ${progress.waypoint} of ${progress.of}`,
    progress && `About ${clock(progress.remaining_s)} to go`,
    photos.length > 0 && `${counted(photos.length, 'photo')} this flight`,
  ].filter(Boolean);
  return (
    <p class="progress" hidden={words.length === 0}>
      {progress && progress.of > 1 && <progress max={progress.of} value={progress.waypoint - 1} />}
      {words.join(' · ')}
    </p>
  );
}

export function Vehicle({ status, staleS }: { status: GuardStatus; staleS: number | undefined }) {
  const { observed } = status;
  if (!observed) {
    return (
      <Panel title="Vehicle" class="vehicle" isOld={false}>
        <p>Nothing has been heard from it yet.</p>
      </Panel>
    );
  }
  const { vehicle, place } = observed;
  const isLive = observed.live && staleS === undefined;
  // A vehicle that lies still has no speed or height, whatever an estimate without a fix says.
  const isAdrift = !vehicle.airborne && place?.trusted === false;
  const vitals = Object.entries({
    Height: figure(isAdrift ? null : vehicle.altitude_above_home_m, 'm'),
    Speed: figure(isAdrift ? null : groundSpeedMps(observed), 'm/s'),
    Battery: figure(vehicle.battery_percent, '%', 0),
    Mode: vehicle.mode ?? 'unknown',
  });
  const age = isLive ? undefined : `${clock(observed.age_s + (staleS ?? 0))} ago`;
  return (
    <Panel
      title="Vehicle"
      note={capitalised(activityWords(observed))}
      class="vehicle"
      isOld={!isLive}
      age={age}
    >
      <Facts class="vitals" facts={vitals} />
      <Facts class="whereabouts" facts={[...whereabouts(observed, isLive), ...wayHome(status)]} />
      <Progress {...status} />
    </Panel>
  );
}
