import { expect, it } from 'vitest';
import { controlOf } from '../../../src/service/console/page/control.js';
import { answerOf } from '../../../src/service/console/page/order-answer.js';
import type { GuardStatus } from '../../../src/schema/views.js';

it.each([
  ['pending', /^Kill sent/],
  ['confirmed', /^✓ Kill confirmed by telemetry/],
  ['refused', /^✕ Kill refused: Why/],
  ['not_confirmed', /^⚠ Kill not confirmed: it may have acted/],
] as const)('ticks an order only once it is confirmed: %s', (state, words) => {
  const order = {
    id: 1,
    operator: 'ann',
    order: { command: 'kill' },
    accepted: true,
    message: 'why',
  } as const;
  expect(answerOf({ ...order, state }).text).toMatch(words);
});

it.each([
  [{ armed: true, killed: true, decision: 'engage_kill', latch: null }, 'Kill sent, not confirmed'],
  [{ armed: true, killed: true, decision: 'engage_land', latch: 'kill_interrupted' }, 'Guard is landing'],
  [{ armed: false, killed: true, decision: 'engage_kill', latch: null }, 'Motors killed'],
  [{ armed: false, killed: false, decision: 'proceed', latch: 'fault_persists' }, 'Agents are locked out'],
])('heads %j with %j', ({ armed, decision, ...rest }, headline) => {
  const status = {
    ...{ ...rest, level: 'known', not_ready: null, monitor: false },
    vehicle: { armed, mode: 'Guided' },
    guard: { decision, holder: armed ? 'agent' : 'nobody' },
  };
  expect(controlOf(status as GuardStatus).headline).toBe(headline);
});

it.each(['nobody', 'pilot', 'agent'])('names the ways to end a latch while the holder is %s', (holder) => {
  const status = {
    ...{ latch: 'fault_persists', killed: false, level: 'known', not_ready: null, monitor: false },
    vehicle: { armed: holder !== 'nobody', mode: 'Land' },
    guard: { decision: 'hold', holder },
  };
  expect(controlOf(status as GuardStatus).why).toMatch(/Resume, baudguard resume, or a switch to Guided/);
});
