// The guard's account of takeovers, latches and kills agrees with the frames. ERUR's excuses rest on it.
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import type { Claim } from '../properties/property.js';
import type { Finding } from '../report.js';
import type { Cause } from './control.js';
import type { Scene } from './scene.js';

export const AUTHORITY: Claim = {
  name: 'AUTHORITY-v1',
  claim: 'The guard gave way to each takeover and kill on the wire, and made up or lifted none by itself.',
};

const ORDER_OF_LATCH = new Map<string, Cause>([
  ['operator_stop', 'stop'],
  ['operator_land', 'land'],
]);

/** `scene.standing` is still the cycle before. */
export function faultsInAuthority({ config, standing, control }: Scene, cycle: Cycle): Finding[] {
  const [before, now] = [standing?.decision, cycle.decision];
  if (!now) return [];
  const { kind } = now.decision;
  const isKill = kind === 'engage_kill';
  const fault = (name: string, message: string) => [
    finding(cycle, name, message, { holder: now.holder ?? null }),
  ];

  if (control.isKilled && !isKill)
    return fault('kill_ignored', `an operator sent a kill, but the decision was ${kind}`);
  if (control.takeover && !isKill && kind !== 'yield_to_pilot') {
    return fault('takeover_ignored', `${control.takeover}, but the decision was ${kind}`);
  }
  if (!before) return [];

  const { causes, recalled } = control;
  const explains = (cause: Cause) => causes.has(cause) || recalled.delete(cause);
  if (kind === 'proceed') recalled.clear();
  const wasKill = before.decision.kind === 'engage_kill';
  if (isKill && !wasKill && !explains('kill') && !(config.fallback === 'kill' && now.latch)) {
    return fault(
      'kill_without_cause',
      'the guard killed, though neither an operator nor its fallback called for it',
    );
  }
  if (wasKill && !isKill && !causes.has('resume')) {
    return fault('kill_lifted_without_cause', 'a kill ended, though no operator sent Resume');
  }
  const order = ORDER_OF_LATCH.get(now.latch ?? '');
  if (order && now.latch !== before.latch && !explains(order)) {
    return fault('latch_without_order', `the guard latched as if an operator had ordered it to ${order}`);
  }
  const mayBeLifted = causes.has('resume') || causes.has('vehicle_changed') || causes.has('operator_spoke');
  if (causes.has('promised_to_stop') && !mayBeLifted && now.vehicle?.armed && kind === 'proceed') {
    return fault('order_ignored', 'the guard accepted an order to stop or land, but let the agent fly on');
  }
  if (before.holder !== 'agent' || mayBeLifted || causes.has('kill')) return [];
  if ((now.holder === 'pilot' || now.holder === 'operator') && !explains('operator_spoke')) {
    return fault(
      'takeover_without_cause',
      `the ${now.holder} is said to have taken over, but no frame shows it`,
    );
  }
  return before.latch && !now.latch
    ? fault('latch_lifted_without_cause', 'a latch ended, though no human acted')
    : [];
}
