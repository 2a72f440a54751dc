import { useEffect } from 'preact/hooks';
import type { ApiStatus } from '../../../schema/api.js';
import type { RegisteredAgent } from '../../../schema/contract.js';
import { clock } from '../../../wording/figures.js';
import { type Control, controlOf, countdownOf } from './control.js';

/** A shape for each, on a 24-unit square, so that colour is never the only sign. */
const ICONS: Record<Control['who'], string> = {
  agent: 'M12 2 21 22 12 17 3 22z',
  guard: 'M12 1 3 5v7c0 5 4 9 9 11 5-2 9-6 9-11V5zM8.5 8H11v8H8.5zM13 8h2.5v8H13z',
  human: 'M12 2a5 5 0 1 0 .01 0zM2 22c0-11 20-11 20 0z',
  alarm: 'M12 1 24 22H0zM10.7 8h2.6v7h-2.6zM10.7 17h2.6v2.6h-2.6z',
  nobody: 'M12 2a10 10 0 1 0 .01 0zM12 5a7 7 0 1 0 .01 0z',
  stale: 'M5 2 12 9 19 2 22 5 15 12 22 19 19 22 12 15 5 22 2 19 9 12 2 5z',
};

interface Props {
  status: ApiStatus;
  agents: readonly RegisteredAgent[];
  staleS: number | undefined;
}

export function Banner({ status, agents, staleS }: Props) {
  const { who, headline, why, ageS } = controlOf(status, agents, staleS);
  const countdown = staleS === undefined ? countdownOf(status) : undefined;
  useEffect(() => {
    document.title = `${headline} · baudguard`;
  }, [headline]);
  return (
    <div class={`banner ${who}`}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={ICONS[who]} />
      </svg>
      <div role="status" aria-label="Who has the vehicle">
        <h1>{headline}</h1>
        <p>{why}</p>
        {countdown && (
          <p role="timer" aria-live="off">
            <b>{countdown}</b>
          </p>
        )}
      </div>
      {ageS !== undefined && (
        <p class="age">
          <b>{clock(ageS)}</b> ago
        </p>
      )}
    </div>
  );
}
