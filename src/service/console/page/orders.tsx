// Stop, Land, Resume, Suspend and Kill: always on screen, always in the same place.
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { OperatorOrder } from '../../../schema/action.js';
import type { Standing } from '../../../schema/contract.js';
import { type Api, ApiFailure, messageOf } from './api.js';
import { CarefulButton } from './careful-button.js';
import { answerOf, notConfirmed, ORDER_NAMES, type OrderAnswer } from './order-answer.js';

const ANSWER_SHOWN_MS = 5000;
/** Under the time that the page gives any answer. */
const WAIT_S = '3';
/** After these, the kernel may have had the order. */
const UNCERTAIN: readonly ApiFailure['code'][] = ['no_answer', 'internal_error'];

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
  const [answer, setAnswer] = useState<OrderAnswer>();
  const latest = useRef<OperatorOrder | undefined>(undefined);

  // A failure stays until it has been read and tapped.
  useEffect(() => {
    if (answer?.state !== 'confirmed') return undefined;
    const timer = setTimeout(() => setAnswer(undefined), ANSWER_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [answer]);

  // No button is ever disabled: a Stop that hangs must not block a Kill.
  async function give(order: OperatorOrder): Promise<void> {
    latest.current = order;
    function show(news: OrderAnswer): void {
      if (latest.current === order) setAnswer(news);
    }
    setAsking(undefined);
    show({ state: 'pending', text: `${ORDER_NAMES[order.command]}: sending…` });
    let id: string | undefined;
    try {
      let result = await api.call('order', { body: order });
      id = String(result.id);
      show(answerOf(result));
      while (result.state === 'pending' && latest.current === order)
        result = await api.call('orderResult', { id, query: { wait_s: WAIT_S } });
      show(answerOf(result));
    } catch (error) {
      const isTurnedAway = id === undefined && error instanceof ApiFailure && !UNCERTAIN.includes(error.code);
      const text = `✕ ${ORDER_NAMES[order.command]} refused: ${messageOf(error)}`;
      show(isTurnedAway ? { state: 'refused', text } : notConfirmed(order, messageOf(error)));
    }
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
          {ORDER_NAMES[command]}
        </button>
      ))}
      <button onClick={() => setAsking('suspend')}>Suspend…</button>
      <button class="danger" onClick={() => setAsking('kill')}>
        Kill…
      </button>
      <div role="alert">
        {answer && (
          <button class={`answer ${answer.state}`} title="Dismiss" onClick={() => setAnswer(undefined)}>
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
