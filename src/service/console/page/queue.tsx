// The escalations that are not on the desk: those that wait, and what became of the rest.
import type { Flow } from '../../../schema/flow.js';
import { clock } from '../../../wording/figures.js';
import { actionTitle, reasonLines } from '../../../wording/flow-story.js';
import { deadlineNs, type Escalations } from './escalations.js';
import { OutcomeTag } from './flow-parts.js';

const MAX_OUTCOMES = 10;

interface QueueProps {
  flows: readonly Flow[];
  /** Those that have just come to nothing, while the operator was busy with another. */
  lapsed: readonly Flow[];
  shown: Flow;
  leftS: (flow: Flow) => number;
  onOpen: (dfid: string) => void;
}

export function Queue({ flows, lapsed, shown, leftS, onOpen }: QueueProps) {
  const isMoreUrgent = (flow: Flow) => shown.state === 'ESCALATED' && deadlineNs(flow) < deadlineNs(shown);
  return (
    <ul class="queue" aria-label="Also waiting" hidden={flows.length + lapsed.length === 0}>
      {flows.map((flow) => (
        <li key={flow.dfid}>
          <button class={isMoreUrgent(flow) ? 'urgent' : ''} onClick={() => onOpen(flow.dfid)}>
            <span>
              <b>{isMoreUrgent(flow) ? 'More urgent' : 'Also waiting'}.</b> {flow.agent_id}:{' '}
              {actionTitle(flow.action)}
            </span>
            <b role="timer">{clock(leftS(flow))} left</b>
          </button>
        </li>
      ))}
      {lapsed.map((flow) => (
        <li key={flow.dfid} class="lapsed">
          <OutcomeTag flow={flow} /> {flow.agent_id}: {actionTitle(flow.action)}
        </li>
      ))}
    </ul>
  );
}

export function Outcomes({ escalations, shown }: { escalations: Escalations; shown: string | undefined }) {
  const flows = escalations.settled.filter(({ dfid }) => dfid !== shown).slice(0, MAX_OUTCOMES);
  return (
    <section class="panel outcomes" aria-label="Outcomes" hidden={flows.length === 0}>
      <h2>What became of earlier requests</h2>
      <ul aria-live="polite">
        {flows.map((flow) => (
          <li key={flow.dfid}>
            <OutcomeTag flow={flow} /> {flow.agent_id}: {actionTitle(flow.action)}
            <small>
              {flow.ruling && `${flow.ruling.ruling} by ${flow.ruling.operator}. `}
              {flow.ruling?.ruling !== 'ABORT' && reasonLines(flow.reasons)[0]?.title}
            </small>
          </li>
        ))}
      </ul>
    </section>
  );
}
