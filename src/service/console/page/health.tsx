// The links, the record and the agents, a line each.
import { clock, count, counted } from '../../../wording/figures.js';
import type { ApiStatus } from '../../../schema/api.js';
import type { LinkHealth, RecorderHealth } from '../../../schema/health.js';
import { Panel } from './panel.js';

interface Line {
  name: string;
  isWell: boolean;
  text: string;
}

const LINK_WORDS: Record<LinkHealth['state'], string> = {
  down: 'Down',
  connected: 'Open, nothing heard',
  bytes_no_frames: 'Noise, but no MAVLink',
  receiving: 'Receiving',
  silent: 'Silent',
};

function linkLine({ id, state, last_heard_s: heardS, dropped_frames: dropped }: LinkHealth): Line {
  const isWell = state === 'receiving';
  const since = isWell || heardS === null ? '' : `, last heard ${clock(heardS)} ago`;
  const lost = dropped > 0 ? `, ${counted(dropped, 'frame')} dropped` : '';
  return { name: `Link: ${id}`, isWell, text: `${LINK_WORDS[state]}${since}${lost}` };
}

function recordLine({ state, cause, path, records_lost: lost }: RecorderHealth): Line {
  const isWell = state === 'recording';
  const now = isWell ? `Recording ${path.split(/[/\\]/).at(-1) ?? ''}` : `Not recording: ${cause ?? state}`;
  return { name: 'Record', isWell, text: `${now}${lost > 0 ? `, ${count(lost)} records lost` : ''}` };
}

function agentLine({
  agent_id: id,
  contract_version: version,
  suspension,
}: ApiStatus['agents'][number]): Line {
  const text = suspension === null ? `Under contract ${version}` : `Suspended: ${suspension}`;
  return { name: `Agent: ${id}`, isWell: suspension === null, text };
}

export function Health({ status, isOld }: { status: ApiStatus; isOld: boolean }) {
  const { links, recorder } = status.health;
  const lines = [...links.map(linkLine), recordLine(recorder), ...status.agents.map(agentLine)];
  return (
    <Panel title="Links and record" class="health" isOld={isOld}>
      <table>
        <tbody>
          {lines.map(({ name, isWell, text }) => (
            <tr key={name} class={isWell ? '' : 'failed'}>
              <th scope="row">{name}</th>
              <td>
                {isWell ? '✓' : '✕'} {text}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
