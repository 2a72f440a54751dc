// Stop, Land, Resume, Suspend and Kill: always on screen, always in the same place.
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sentence } from '../../../tools/report/page/words.js';
import type { OperatorOrder } from '../../../schema/action.js';
import type { Standing } from '../../../schema/contract.js';
import { type Api, messageOf } from './api.js';
import { CarefulButton } from './careful-button.js';

const ANSWER_SHOWN_MS = 5000;
const NAMES = { stop: 'Stop', land: 'Land', resume: 'Resume', suspend: 'Suspend', kill: 'Kill' };

interface Answer {
  kind: 'sent' | 'accepted' | 'failed';
  text: string;
}

function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <form method="dialog">
        <h2>{props.title}</h2>
        {props.children}
        <button autofocus>Cancel</button>
      </form>
    </dialog>
  );
}

export function Orders({ api, agents }: { api: Api; agents: readonly Standing[] }) {
  const [asking, setAsking] = useState<'suspend' | 'kill'>();
  const [answer, setAnswer] = useState<Answer>();
  const latest = useRef<OperatorOrder | undefined>(undefined);

  // A failure stays until it has been read and tapped.
  useEffect(() => {
    if (answer?.kind !== 'accepted') return undefined;
    const timer = setTimeout(() => setAnswer(undefined), ANSWER_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [answer]);

  // No button is ever disabled: a Stop that hangs must not block a Kill.
  async function give(order: OperatorOrder): Promise<void> {
    const name = NAMES[order.command];
    latest.current = order;
    setAsking(undefined);
    setAnswer({ kind: 'sent', text: `${name}: sending…` });
    const result = await api.call('order', { body: order }).then(
      ({ accepted, message }): Answer => ({
        kind: accepted ? 'accepted' : 'failed',
        text: `${accepted ? `✓ ${name}` : `✕ ${name} refused`}: ${sentence(message)}`,
      }),
      (error: unknown): Answer => ({ kind: 'failed', text: `✕ ${name} failed. ${messageOf(error)}` }),
    );
    if (latest.current === order) setAnswer(result);
  }

  const close = () => setAsking(undefined);
  return (
    <section class="orders" aria-label="Orders">
      {(['stop', 'land', 'resume'] as const).map((command) => (
        <button
          key={command}
          class={command === 'resume' ? '' : 'solid'}
          onClick={() => void give({ command })}
        >
          {NAMES[command]}
        </button>
      ))}
      <button onClick={() => setAsking('suspend')}>Suspend…</button>
      <button class="danger" onClick={() => setAsking('kill')}>
        Kill…
      </button>
      <div role="alert">
        {answer && (
          <button class={`answer ${answer.kind}`} title="Dismiss" onClick={() => setAnswer(undefined)}>
            {answer.text}
          </button>
        )}
      </div>
      {asking === 'kill' && (
        <Dialog title="Stop the motors?" onClose={close}>
          <p>
            <b>A flying vehicle will fall.</b> Nothing can catch it. Do this only if flying on is worse.
          </p>
          <CarefulButton class="solid danger" onClick={() => void give({ command: 'kill' })}>
            Kill the motors
          </CarefulButton>
        </Dialog>
      )}
      {asking === 'suspend' && (
        <Dialog title="Suspend an agent" onClose={close}>
          <p>
            {agents.length === 0
              ? 'No agent is under contract. Stop keeps every agent out.'
              : "It can fly nothing until baudguard agents restore is run on the vehicle's computer."}
          </p>
          {agents.map(({ agent_id, suspension }) => (
            <CarefulButton
              key={agent_id}
              class="solid"
              disabled={suspension !== null}
              onClick={() => void give({ command: 'suspend', agent_id })}
            >
              {suspension === null ? `Suspend ${agent_id}` : `${agent_id} is suspended`}
            </CarefulButton>
          ))}
        </Dialog>
      )}
    </section>
  );
}
