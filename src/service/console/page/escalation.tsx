import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Ruling } from '../../../schema/action.js';
import type { Flow } from '../../../schema/flow.js';
import { type Api, messageOf } from './api.js';
import { CarefulButton } from './careful-button.js';
import { compare, Comparison } from './comparison.js';
import { AgentsWords, contractOf, Drawings, Reasons } from './flow-parts.js';
import { ModifyForm } from './modify-form.js';
import type { Watch } from './watch.js';
import { actionWords, clock } from './words.js';

const MAX_NOTE_LENGTH = 2000;

interface Props {
  api: Api;
  watch: Watch;
  flow: Flow;
  isOld: boolean;
  othersWaiting: number;
  onNext: () => void;
}

function resultWords({ state, ruling }: Flow): string {
  if (!ruling) return '✕ It ended with no ruling';
  if (ruling.ruling === 'ABORT') return '✓ Aborted: it will not be flown';
  if (state === 'REJECTED') return '✕ Refused by the just-in-time check';
  if (state === 'ABORTED') return '✕ The check passed, but the flight was cut short';
  return `✓ The check passed: ${state === 'CLOSED' ? 'flown to the end' : 'flying now'}`;
}

function Result({ flow, othersWaiting, onNext }: Pick<Props, 'flow' | 'othersWaiting' | 'onNext'>) {
  const { state, ruling, reasons } = flow;
  const isAsRuled = ruling?.ruling === 'ABORT' || state === 'EXECUTING' || state === 'CLOSED';
  return (
    <>
      <div role="alert" class={`result ${isAsRuled ? 'accepted' : 'failed'}`}>
        <h3>{resultWords(flow)}</h3>
        {ruling && (
          <p>
            {ruling.ruling} by {ruling.operator}
            {ruling.ruling === 'MODIFY' && `: ${actionWords(flow.action)}`}
          </p>
        )}
        {!isAsRuled && <Reasons reasons={reasons} />}
      </div>
      <CarefulButton class={othersWaiting > 0 ? 'calling' : ''} onClick={onNext}>
        {othersWaiting > 0 ? `Next escalation (${othersWaiting} waiting)` : 'Done'}
      </CarefulButton>
    </>
  );
}

export function Escalation({ api, watch, flow, isOld, othersWaiting, onNext }: Props) {
  const [isModifying, setModifying] = useState(false);
  const [isSending, setSending] = useState(false);
  const [note, setNote] = useState('');
  const [problem, setProblem] = useState('');
  // As it was first seen: a ruling changes the flow's action and path.
  const [asked] = useState(flow);
  const footer = useRef<HTMLElement>(null);

  const { status } = watch;
  const isWaiting = flow.state === 'ESCALATED';
  const contract = contractOf(flow, watch.agents);
  const ruledIn = isWaiting ? undefined : flow.ruling?.context;
  const rows = compare(asked.frozen_context, ruledIn ?? status, status.envelope);
  const hasChanged = rows.some(({ changed }) => changed);
  const leftS = ((flow.escalation?.expires_ns ?? 0) - status.stamp_ns) / 1e9 - (watch.staleS ?? 0);
  const cannotRule = isOld || isSending;

  // The button that had the keyboard's focus is gone.
  useLayoutEffect(() => {
    if (isSending && !isWaiting) footer.current?.focus({ preventScroll: true });
  }, [isSending, isWaiting]);

  async function rule(ruling: Ruling): Promise<void> {
    setSending(true);
    setProblem('');
    try {
      watch.noteFlow(await api.call('rule', { id: flow.dfid, body: { ...ruling, note: note || undefined } }));
    } catch (error) {
      setProblem(`✕ ${ruling.ruling} failed: ${messageOf(error)}`);
      setSending(false);
    }
  }

  function outlook(): string {
    if (problem) return problem;
    if (isOld) return '✕ No ruling without live data';
    return hasChanged ? '✕ Things have changed: expect a refusal' : '✓ Little has changed since it asked';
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
  const outlookLine = (
    <p role="status" class={problem || isOld || hasChanged ? 'outlook failed' : 'outlook'}>
      {outlook()}
    </p>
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
      <h2>{actionWords(asked.action)}</h2>
      <Reasons reasons={asked.reasons} />
      {isWaiting && isModifying ? (
        <ModifyForm
          flow={asked}
          contract={contract}
          situation={status}
          disabled={cannotRule}
          noteField={noteField}
          outlook={outlookLine}
          onSubmit={(action) => void rule({ ruling: 'MODIFY', action })}
          onCancel={() => setModifying(false)}
        />
      ) : (
        <>
          <Drawings path={asked.path} situation={status} contract={contract} reasons={asked.reasons} />
          <div class="grounds">
            <AgentsWords proposal={flow.proposal} />
            <Comparison rows={rows} when={ruledIn ? 'At the ruling' : 'Now'} />
          </div>
          {isWaiting && noteField}
          <p class="soft dfid">
            DFID {flow.dfid}
            {isWaiting && (
              <button class={othersWaiting > 0 ? '' : 'absent'} onClick={onNext}>
                Skip to the next
              </button>
            )}
          </p>
          <footer ref={footer} tabIndex={-1}>
            {isWaiting ? (
              <>
                {outlookLine}
                <div class="choices">
                  <CarefulButton
                    class="calling"
                    disabled={cannotRule}
                    onClick={() => void rule({ ruling: 'OVERRIDE' })}
                  >
                    OVERRIDE <small>fly it as asked</small>
                  </CarefulButton>
                  <CarefulButton disabled={isSending} onClick={() => setModifying(true)}>
                    MODIFY <small>change it first</small>
                  </CarefulButton>
                  <CarefulButton
                    class="solid"
                    disabled={isSending}
                    onClick={() => void rule({ ruling: 'ABORT' })}
                  >
                    ABORT <small>do not fly it</small>
                  </CarefulButton>
                </div>
              </>
            ) : (
              <Result flow={flow} othersWaiting={othersWaiting} onNext={onNext} />
            )}
          </footer>
        </>
      )}
    </section>
  );
}
