// The drift detector: the window of outcomes, and each channel's score against its limit.
import { type ChannelWords, channelWords } from '../../../wording/channel-words.js';
import { score } from '../../../wording/figures.js';
import type { GuardStatus } from '../../../schema/views.js';
import { Panel } from './panel.js';

/** Where the limit is along a bar, in percent. */
const LIMIT_AT = 70;

const isBad = (band: string | undefined) => band === 'beyond_3_std' || band === 'beyond_5_std';

function Row({ name, question, value, limit }: ChannelWords & { value: number | undefined; limit: number }) {
  const hasFailed = value !== undefined && value >= limit;
  return (
    <tr class={hasFailed ? 'failed' : ''}>
      <th scope="row" title={question}>
        {name}
      </th>
      {value === undefined ? (
        <td colSpan={2} class="soft">
          No data
        </td>
      ) : (
        <>
          <td>
            <svg viewBox="0 0 100 10" preserveAspectRatio="none" aria-hidden="true">
              <rect y={2} width={100} height={6} />
              <rect class="level" y={2} width={Math.min(100, (value / limit) * LIMIT_AT)} height={6} />
              <path class="axis" d={`M${LIMIT_AT} 0v10`} />
            </svg>
          </td>
          <td>
            {hasFailed && '✕ '}
            {value < 100 ? score(value) : '99+'}
          </td>
        </>
      )}
    </tr>
  );
}

export function Checks({ drift, isOld }: { drift: GuardStatus['drift']; isOld: boolean }) {
  const { window: bands, max_history: size, bad_score: limit } = drift;
  const cells = Array.from({ length: size }, (_, index) => bands[index - (size - bands.length)]);
  // By name, not by score, so that a row stays where the eye left it.
  const channels = [...Object.keys(drift.scores), ...drift.no_data]
    .map((channel) => ({ ...channelWords(channel), value: drift.scores[channel] }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return (
    <Panel title="Checks" class="checks" isOld={isOld}>
      <p>
        <b>{bands.filter(isBad).length} bad</b> of the last {bands.length} outcomes. The guard holds at{' '}
        {drift.downgrade_threshold}.
      </p>
      <svg class="window" viewBox={`0 0 ${size} 3`} preserveAspectRatio="none" aria-hidden="true">
        {cells.map((band, index) => {
          const height = isBad(band) ? 3 : 1;
          const kind = isBad(band) ? 'bad' : band && 'good';
          return <rect key={index} class={kind} x={index + 0.1} y={3 - height} width={0.8} height={height} />;
        })}
      </svg>
      <table>
        <thead>
          <tr>
            <th>Check</th>
            <th colSpan={2}>Score, a miss from {limit}</th>
          </tr>
        </thead>
        <tbody>
          {channels.map((channel) => (
            <Row key={channel.name} {...channel} limit={limit} />
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
