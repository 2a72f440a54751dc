import type { GuardState } from '../state.js';
import { barOf } from '../supervisor/view.js';
import type { MotionBar } from './gate.js';

/** A kill, a takeover or a latch bars the agent at once, without waiting for the next cycle. */
export function motionBar({ supervisor, notReady, stopping, decision }: GuardState): MotionBar | undefined {
  const bar = barOf(supervisor);
  if (bar) return bar;
  if (notReady !== undefined) return 'not_ready';
  if (stopping) return 'guard_stopping';
  return decision === 'proceed' ? undefined : 'state_not_trusted';
}
