import type { FlowState } from '../../schema/flow.js';

const NEXT: Record<FlowState, readonly FlowState[]> = {
  VALIDATING: ['REJECTED', 'ESCALATED', 'EXECUTING'],
  ESCALATED: ['EXECUTING', 'REJECTED', 'ABORTED'],
  EXECUTING: ['CLOSED', 'ESCALATED', 'ABORTED'],
  REJECTED: [],
  ABORTED: [],
  CLOSED: [],
};

/** @throws if a flow may not go from one state to the other, which is a bug of ours. */
export function assertTransition(from: FlowState, to: FlowState): void {
  if (!NEXT[from].includes(to)) throw new Error(`a flow cannot go from ${from} to ${to}`);
}
