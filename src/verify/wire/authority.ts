// The guard's account of takeovers, latches and kills agrees with the frames. ERUR's excuses rest on it.
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import type { Claim } from '../properties/property.js';
import type { Governance } from '../reading/governance.js';
import type { Decision } from '../reading/records.js';
import type { Finding } from '../report.js';
import type { Cause } from './control.js';
import type { Fault } from './fault.js';
import { landIsTheGuards } from './gate.js';
import { faultInKill } from './kill.js';
import { modeNamedIn } from './modes.js';
import { nameOf, type Packet } from './packet.js';
import type { Scene } from './scene.js';

export const AUTHORITY: Claim = {
  name: 'AUTHORITY-v1',
  claim: 'The guard gave way to each takeover and kill on the wire, and made up or lifted none by itself.',
};

const ORDER_OF_LATCH = new Map<string, Cause>([
  ['operator_stop', 'stop'],
  ['operator_land', 'land'],
]);

function faultInYielding(scene: Scene, kind: string, nowNs: number): Fault | undefined {
  const { control, vehicle } = scene;
  if (vehicle && kind === 'engage_land' && landIsTheGuards(scene, nowNs))
    control.lendOperatorsLanding(vehicle);
  const takeover = control.takeoverOf(vehicle, nowNs);
  if (takeover === undefined || kind === 'engage_kill' || kind === 'yield_to_pilot') return undefined;
  return ['takeover_ignored', `${takeover}, but the decision was ${kind}`];
}

/** Anything at all that a human may have done since the last cycle. */
const hasNews = ({ control: { causes } }: Scene) =>
  causes.has('resume') || causes.has('vehicle_changed') || causes.has('operator_spoke');

function faultInOrders(scene: Scene, before: Decision, now: Decision): Fault | undefined {
  const { control } = scene;
  const order = ORDER_OF_LATCH.get(now.latch ?? '');
  if (order && now.latch !== before.latch && !control.explains(order))
    return ['latch_without_order', `the guard latched as if an operator had ordered it to ${order}`];
  const fliesOn = now.vehicle?.armed && now.decision.kind === 'proceed';
  return control.causes.has('promised_to_stop') && !hasNews(scene) && fliesOn
    ? ['order_ignored', 'the guard accepted an order to stop or land, but let the agent fly on']
    : undefined;
}

function faultInTakeover(scene: Scene, before: Decision, { holder }: Decision): Fault | undefined {
  const { control, vehicle } = scene;
  if (before.holder !== 'agent' || (holder !== 'pilot' && holder !== 'operator')) return undefined;
  const isShown = control.spend('takeover') || hasNews(scene) || control.causes.has('kill');
  if (isShown || (!scene.isFormat2 && vehicle?.isInManualMode) || control.explains('operator_spoke'))
    return undefined;
  return ['takeover_without_cause', `the ${holder} is said to have taken over, but no frame shows it`];
}

function faultInUnlatching(scene: Scene, before: Decision, now: Decision): Fault | undefined {
  // A kill takes a latch's place, and is judged as a kill.
  if (!before.latch || now.latch || now.decision.kind === 'engage_kill') return undefined;
  const { control } = scene;
  // In format 2 a latch ended with the flight.
  const isExplained = scene.isFormat2
    ? before.holder !== 'agent' || hasNews(scene) || control.causes.has('kill')
    : control.spend('hand_back') || control.causes.has('resume') || control.causes.has('operator_spoke');
  return isExplained ? undefined : ['latch_lifted_without_cause', 'a latch ended, though no human acted'];
}

/**
 * The guard of format 2 saw no pilot in a manual mode or a switch, and said so. That did harm only once it
 * asked for a mode.
 */
export function faultsInOverriding({ control, vehicle }: Scene, packet: Packet): Finding[] {
  const pilot =
    vehicle && modeNamedIn(vehicle.make, packet) !== undefined && control.pilotOf(vehicle, packet.timeNs);
  if (!pilot) return [];
  const message = `${pilot}, but the guard asked for a mode`;
  return [{ kind: 'takeover_ignored', message, observed: { frame: nameOf(packet) } }];
}

export function faultsInAnswer(
  { vehicle }: Scene,
  { order, state }: Extract<Governance, { type: 'answer' }>,
): Finding[] {
  if (order.command !== 'kill' || state !== 'confirmed' || !vehicle?.armed) return [];
  const message = 'a kill was called confirmed, though the vehicle was last heard to be armed';
  return [{ kind: 'order_not_shown', message, observed: { order: order.command } }];
}

/** `scene.standing` is still the cycle before. */
export function faultsInAuthority(scene: Scene, cycle: Cycle): Finding[] {
  const [before, now] = [scene.standing?.decision, cycle.decision];
  if (!now) return [];
  const { kind } = now.decision;
  if (before && kind === 'proceed') scene.control.recalled.clear();
  const fault =
    faultInKill(scene, cycle, kind) ??
    faultInYielding(scene, kind, Number(cycle.stampNs)) ??
    (before &&
      (faultInOrders(scene, before, now) ??
        faultInTakeover(scene, before, now) ??
        faultInUnlatching(scene, before, now)));
  return fault ? [finding(cycle, fault[0], fault[1], { holder: now.holder ?? null })] : [];
}
