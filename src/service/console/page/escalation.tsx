import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Ruling } from '../../../schema/action.js';
import type { ApiStatus } from '../../../schema/api.js';
import type { Flow } from '../../../schema/flow.js';
import { clock } from '../../../wording/figures.js';
import { actionTitle } from '../../../wording/flow-story.js';
import { ApiFailure, messageOf } from './api.js';
import { CarefulButton } from './careful-button.js';
import { Comparison } from './comparison.js';
import { AgentsWords, contractOf, Drawings, Reasons } from './flow-parts.js';
import { OutlookLine, useOutlook } from './forecast.js';
import { ModifyForm } from './modify-form.js';
import { Result, type Sent } from './result.js';
import type { Watch } from './watch.js';

const MAX_NOTE_LENGTH = 2000;

interface Props {
  watch: Watch;
  status: ApiStatus;
  flow: Flow;
  leftS: number;
  othersWaiting: number;
  onNext: () => void;
}

export function Escalation({ watch, status, flow, leftS, othersWaiting, onNext }: Props) {
  const [isModifying, setModifying] = useState(false);
  const [sent, setSent] = useState<Sent>();
  const [note, setNote] = useState('');
  /** Of the last send. It stands until the ruling is edited or sent again. */
  const [failure, setFailure] = useState<string>();
  // As it was first seen: a ruling changes the flow's action and path.
  const [asked] = useState(flow);
  const footer = useRef<HTMLElement>(null);

  const { api } = watch;
  const isOld = watch.staleS !== undefined;
  const isWaiting = flow.state === 'ESCALATED';
  const contract = contractOf(flow, watch.agents);
  const ruledIn = isWaiting ? undefined : flow.ruling?.context;
  const outlook = useOutlook(api, flow.dfid, isWaiting && !isModifying ? { ruling: 'OVERRIDE' } : undefined);
  const isSending = sent?.fate === 'sending' || sent?.fate === 'too_late';
  const deafness = status.observed?.hears_guard === false ? 'The vehicle does not hear the guard' : undefined;
  const problem = failure ?? (isOld ? 'No ruling without live data' : deafness);

  // The button that had the keyboard's focus is gone.
  useLayoutEffect(() => {
    if (sent && !isWaiting) footer.current?.focus({ preventScroll: true });
  }, [sent, isWaiting]);

  async function rule(body: Ruling): Promise<void> {
    const { ruling } = body;
    setSent({ ruling, fate: 'sending' });
    setFailure(undefined);
    try {
      const ruled = await api.call('rule', { id: flow.dfid, body: { ...body, note: note || undefined } });
      setSent({ ruling, fate: 'taken' });
      watch.escalations.noteAll([ruled]);
    } catch (error) {
      const code = error instanceof ApiFailure ? error.code : undefined;
      const fate = code === 'not_escalated' ? 'too_late' : 'unknown';
      setSent({ ruling, fate });
      const doubt = code === 'no_answer' ? ' It may have arrived, so watch the vehicle.' : '';
      setFailure(`${ruling} failed: ${messageOf(error)}${doubt}`);
    }
  }

  function modify(isOn: boolean): void {
    setModifying(isOn);
    setFailure(undefined);
  }

  const noteField = (
    <label>
      Your note for the record (optional)
      <input
        maxLength={MAX_NOTE_LENGTH}
        value={note}
        onInput={(event) => setNote(event.currentTarget.value)}
      />
    </label>
  );

  const choices = (
    <>
      <OutlookLine outlook={outlook} problem={problem} />
      <div class="choices">
        <CarefulButton
          class="calling"
          disabled={isOld || isSending}
          onClick={() => void rule({ ruling: 'OVERRIDE' })}
        >
          OVERRIDE <small>fly it as asked</small>
        </CarefulButton>
        <CarefulButton disabled={isSending} onClick={() => modify(true)}>
          MODIFY <small>change it first</small>
        </CarefulButton>
        <CarefulButton class="solid" disabled={isSending} onClick={() => void rule({ ruling: 'ABORT' })}>
          ABORT <small>do not fly it</small>
        </CarefulButton>
      </div>
    </>
  );

  const result = (
    <>
      <Result flow={flow} sent={sent} observed={isOld ? null : status.observed} />
      <div class="choices">
        <CarefulButton class={othersWaiting > 0 ? 'calling' : ''} onClick={onNext}>
          {othersWaiting > 0 ? `Next escalation (${othersWaiting} waiting)` : 'Done'}
        </CarefulButton>
        {/* Where ABORT was: a press that was meant for that stops the flight. */}
        {flow.state === 'EXECUTING' && sent?.fate !== 'taken' && sent?.fate !== 'sending' && (
          <button class="solid" onClick={() => void watch.orders.give(api, { command: 'stop' })}>
            Stop the vehicle
          </button>
        )}
      </div>
    </>
  );

  return (
    <section class={`panel desk ${isWaiting ? 'waiting' : ''}`} aria-label="Escalation">
      <div class="asker">
        <span>
          <b>{flow.agent_id}</b> {isWaiting ? 'asks for your ruling' : 'asked'}
        </span>
        {isWaiting && (
          <span role="timer">
            <b>{clock(leftS)}</b> left
          </span>
        )}
      </div>
      <h2>{actionTitle(asked.action)}</h2>
      <Reasons reasons={asked.reasons} />
      {asked.rulings.map(({ ruling, operator, about }, index) => (
        <p key={index} class="soft">
          Earlier: {ruling} by {operator}, on “{actionTitle(about)}”.
        </p>
      ))}
      {isWaiting && isModifying ? (
        <ModifyForm
          api={api}
          flow={asked}
          contract={contract}
          site={watch.site}
          situation={status}
          disabled={isOld || isSending}
          noteField={noteField}
          problem={problem}
          onEdit={() => setFailure(undefined)}
          onFly={(action) => void rule({ ruling: 'MODIFY', action })}
          onCancel={() => modify(false)}
        />
      ) : (
        <>
          <Drawings
            path={asked.path}
            situation={status.observed ?? status}
            contract={contract}
            site={watch.site}
            reasons={asked.reasons}
          />
          <div class="grounds">
            <AgentsWords proposal={flow.proposal} />
            <Comparison
              before={asked.frozen_context}
              after={ruledIn ?? status}
              when={ruledIn ? 'At the ruling' : 'Now'}
              objections={isWaiting ? (outlook.forecast?.reasons ?? []) : flow.reasons}
            />
          </div>
          {isWaiting && noteField}
          <p class="soft">Flow {flow.dfid}</p>
          <footer ref={footer} tabIndex={-1}>
            {isWaiting ? choices : result}
          </footer>
        </>
      )}
    </section>
  );
}
