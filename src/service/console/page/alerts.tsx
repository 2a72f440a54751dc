// All that is wrong now, above everything else.
import { useRef } from 'preact/hooks';
import type { ApiStatus } from '../../../schema/api.js';
import { trespassWords } from '../../../wording/areas.js';
import { channelWords } from '../../../wording/channel-words.js';
import { distance, figure } from '../../../wording/figures.js';
import { plain, sentence } from '../../../wording/words.js';

/** A site that was pasted the wrong way round has one for each of its zones. */
const MAX_AREA_WARNINGS = 3;
const FAILURE_SHOWN_NS = 2e9;

interface Alert {
  kind: 'problem' | 'advisory';
  title: string;
  detail: string;
}

const problem = (title: string, detail = ''): Alert => ({ kind: 'problem', title, detail });

function lowBattery({
  percent,
  minimum_percent: minimum,
  needed_percent: needed,
}: ApiStatus['battery']): Alert {
  const isNeeded = needed !== null && needed >= (minimum ?? 0);
  const why = isNeeded
    ? `The way home needs ${figure(needed, '%', 0)}.`
    : `The agent's minimum is ${figure(minimum, '%')}.`;
  return problem('The battery is low.', `It is at ${figure(percent, '%', 0)}. ${why}`);
}

/** A check that fails now and then stays listed, so that the list holds still. */
function useFailing({ drift, stamp_ns: nowNs }: ApiStatus): string[] {
  const { current: failedNs } = useRef(new Map<string, number>());
  for (const [channel, score] of Object.entries(drift.scores))
    if (score >= drift.bad_score) failedNs.set(channel, nowNs);
  return [...failedNs].flatMap(([channel, atNs]) =>
    Math.abs(nowNs - atNs) < FAILURE_SHOWN_NS ? channel : [],
  );
}

function alertsOf(status: ApiStatus, failing: readonly string[]): Alert[] {
  const { observed, trespasses, advisories, health, guard, battery } = status;
  const isLive = observed?.live === true;
  const doubt = observed?.place?.trusted === false ? ' That is by a position which is not trusted.' : '';
  const names = failing.map((channel) => channelWords(channel).name).sort();
  return [
    ...trespasses.map((trespass) =>
      problem(
        `The vehicle ${isLive ? 'is' : 'was last seen'} ${trespassWords(trespass)}.`,
        `By ${distance(trespass.depth_m)}.${doubt}`,
      ),
    ),
    ...(observed?.hears_guard === false && guard.decision !== 'proceed'
      ? [problem('The vehicle does not hear the guard.', 'Use the transmitter or a ground station.')]
      : []),
    ...(battery.is_low ? [lowBattery(battery)] : []),
    ...status.area_warnings
      .slice(0, MAX_AREA_WARNINGS)
      .map((message) => problem(sentence(plain(message).replace('; ', ': ')))),
    ...(names.length > 0 && isLive ? [problem('Checks that fail:', `${names.join(', ')}.`)] : []),
    ...advisories.map(({ message, check }): Alert => ({
      kind: 'advisory',
      title: `Advisory: ${message}.`,
      detail: sentence(check),
    })),
    // The banner tells of a vehicle that is not heard.
    ...health.problems
      .filter(({ code }) => code !== 'autopilot_unheard')
      .map(({ message }) => problem(sentence(plain(message)))),
  ];
}

export function Alerts({ status, isOld }: { status: ApiStatus; isOld: boolean }) {
  const failing = useFailing(status);
  return (
    <div role="log" aria-label="Alerts and advisories" class={`alerts ${isOld ? 'old' : ''}`}>
      {alertsOf(status, failing).map(({ kind, title, detail }) => (
        <p key={title} class={kind}>
          <b>{title}</b> {detail}
        </p>
      ))}
    </div>
  );
}
