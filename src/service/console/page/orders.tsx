// Stop, Land, Resume, Suspend and Kill: always on screen, always in the same place, and never disabled.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { OperatorOrder } from '../../../schema/action.js';
import type { Standing } from '../../../schema/contract.js';
import { CarefulButton } from './careful-button.js';
import { ORDER_NAMES } from './order-lines.js';
import type { Watch } from './watch.js';

function Dialog(props: {
  title: string;
  text: ComponentChildren;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <form method="dialog">
        <h2>{props.title}</h2>
        <p>{props.text}</p>
        <div>{props.children}</div>
        <button autofocus>Cancel</button>
      </form>
    </dialog>
  );
}

export function Orders({ watch, agents }: { watch: Watch; agents: readonly Standing[] }) {
  const [asking, setAsking] = useState<'suspend' | 'kill'>();
  const close = () => setAsking(undefined);

  function give(order: OperatorOrder): void {
    close();
    void watch.orders.give(watch.api, order);
  }

  return (
    <section class="orders" aria-label="Orders">
      <div role="alert" class="answers">
        {watch.orders.shown(watch.staleS === undefined).map(({ command, state, text }) => (
          <button
            key={command}
            class={`answer ${state}`}
            title="Dismiss"
            onClick={() => watch.orders.dismiss(command)}
          >
            {text}
          </button>
        ))}
      </div>
      <div class="buttons">
        {(['stop', 'land', 'resume'] as const).map((command) => (
          <button key={command} class={command === 'resume' ? '' : 'solid'} onClick={() => give({ command })}>
            {ORDER_NAMES[command]}
          </button>
        ))}
        <button onClick={() => setAsking('suspend')}>Suspend…</button>
        <button class="danger" onClick={() => setAsking('kill')}>
          Kill…
        </button>
      </div>
      {asking === 'kill' && (
        <Dialog
          title="Stop the motors?"
          text={
            <>
              <b>A flying vehicle will fall.</b> Nothing can catch it. Do this only if flying on is worse.
            </>
          }
          onClose={close}
        >
          <CarefulButton class="solid danger" onClick={() => give({ command: 'kill' })}>
            Kill the motors
          </CarefulButton>
        </Dialog>
      )}
      {asking === 'suspend' && (
        <Dialog
          title="Suspend an agent"
          text={
            agents.length === 0
              ? 'No agent is under contract. Stop keeps every agent out.'
              : "It can fly nothing until somebody restores it on the vehicle's computer. Resume does not."
          }
          onClose={close}
        >
          {agents.map(({ agent_id, suspension }) => (
            <CarefulButton
              key={agent_id}
              class="solid"
              disabled={suspension !== null}
              onClick={() => give({ command: 'suspend', agent_id })}
            >
              {suspension === null ? `Suspend ${agent_id}` : `${agent_id} is suspended`}
            </CarefulButton>
          ))}
        </Dialog>
      )}
    </section>
  );
}
