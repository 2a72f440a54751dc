// All that is wrong now, above everything else.
import type { ApiStatus } from '../../../schema/api.js';
import { trespassWords } from '../../../wording/areas.js';
import { channelWords } from '../../../wording/channel-words.js';
import { distance } from '../../../wording/figures.js';
import { plain, sentence } from '../../../wording/words.js';

interface Alert {
  kind: 'problem' | 'advisory';
  title: string;
  detail: string;
}

const problem = (title: string, detail = ''): Alert => ({ kind: 'problem', title, detail });

function alertsOf({ observed, trespasses, drift, advisories, health, guard }: ApiStatus): Alert[] {
  const isLive = observed?.live === true;
  const doubt = observed?.place?.trusted === false ? ' That is by a position which is not trusted.' : '';
  const failing = Object.keys(drift.scores).filter(
    (channel) => (drift.scores[channel] ?? 0) >= drift.bad_score,
  );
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
  return (
    <div role="log" aria-label="Alerts and advisories" class={`alerts ${isOld ? 'old' : ''}`}>
      {alertsOf(status).map(({ kind, title, detail }) => (
        <p key={title} class={kind}>
          <b>{title}</b> {detail}
        </p>
      ))}
    </div>
  );
}
