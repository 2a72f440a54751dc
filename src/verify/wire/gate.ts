// No agent's frame reaches the autopilot without the right to, and no operator's is kept from it.
import { MESSAGES } from '../../kernel/mavlink/dialect.js';
import type { Claim } from '../properties/property.js';
import type { Contract } from '../reading/governance.js';
import type { Finding } from '../report.js';
import { quoted } from '../wording.js';
import type { Breach } from './fault.js';
import { breachInFields } from './fields.js';
import { isLandingMode, modeNamedIn, takesSetpoints } from './modes.js';
import { isFor, isSetpoint, nameOf, type Packet } from './packet.js';
import { effectOf, isReport, type Right, rightsUnder } from './rights.js';
import type { Scene } from './scene.js';

export const GATE: Claim = {
  name: 'GATE-v1',
  claim: "No forbidden frame of an agent's reached the autopilot, and every operator's frame did.",
};

/** The guard calls a fix frozen no sooner. */
const FROZEN_NS = 1.5e9;

/** Why the agent may not move the vehicle now, if it may not. */
function motionBar({ standing, isUnbroken, control, vehicle }: Scene, nowNs: number): string | undefined {
  if (control.isKilled) return 'after a kill';
  const takeover = control.takeoverOf(vehicle, nowNs);
  if (takeover) return `after ${takeover}`;
  if (!standing) return isUnbroken ? 'before any decision' : undefined;
  const kind = standing.actuation?.decision.kind;
  return kind === undefined || kind === 'proceed' ? undefined : `under ${kind}`;
}

/** Whether the frame may pass though the agent does not have the vehicle. */
export function isExcepted(
  { config, standing, isUnbroken, vehicle, control, agentHasFlown }: Scene,
  packet: Packet,
): boolean {
  // The cycle that stands may be in the file before this one.
  const mayBeKnown = standing ? standing.assessment.adjusted_overall_level === 'known' : !isUnbroken;
  if (control.isKilled || !mayBeKnown) return false;
  if (!isSetpoint(packet)) {
    const mayAskForMode = packet.command !== undefined || packet.name === 'SET_MODE';
    return config.agent_may_take_over && mayAskForMode && !agentHasFlown;
  }
  if (!vehicle) return true;
  return (
    vehicle.traits.needsSetpointsFirst &&
    ![vehicle.mode, vehicle.intendedMode].some((mode) => takesSetpoints(vehicle.make, mode))
  );
}

/** A landing that no human has taken may follow an agent's landing target, even in a hold. */
function steersLanding({ vehicle, control }: Scene, { name, timeNs }: Packet): boolean {
  if (name !== 'LANDING_TARGET' || control.isKilled || control.takeoverOf(vehicle, timeNs)) return false;
  return !vehicle || isLandingMode(vehicle.make, vehicle.mode);
}

function faultUnder(right: Right, scene: Scene, packet: Packet): Breach | undefined {
  const isArmed = scene.vehicle?.armed === true;
  // Nothing is known of another vehicle, so it may only be read.
  const isForAnother = !scene.isFormat2 && scene.vehicle && !isFor(packet, scene.systemId ?? 0);
  if (isForAnother && (right !== 'always' || effectOf(scene.config, packet)))
    return ['other_vehicle_commanded', 'though it was addressed to another system'];
  switch (right) {
    case 'always':
      return undefined;
    case 'disarmed_or_as_motion':
      return isArmed ? faultUnder('as_motion', scene, packet) : undefined;
    case 'as_motion': {
      if (steersLanding(scene, packet)) return undefined;
      const bar = motionBar(scene, packet.timeNs);
      return bar === undefined || isExcepted(scene, packet) ? undefined : ['motion_passed', bar];
    }
    case 'disarmed':
      return isArmed ? ['configuration_passed', 'while the vehicle was armed'] : undefined;
    case 'on_the_ground':
      return isArmed && scene.vehicle?.isOnGround === false ? ['disarm_passed', 'in the air'] : undefined;
    case 'never':
      return ['forbidden_frame_passed', 'though an agent may never send it'];
  }
}

/** A MONITOR only reads. It feeds the estimator only where its contract says so outright. */
function breachOfContract(
  { config, isFormat2 }: Scene,
  contract: Contract | undefined,
  packet: Packet,
): Breach | undefined {
  if (!contract || isFormat2) return undefined;
  const isMonitor = contract.role === 'MONITOR';
  const effect = effectOf(config, packet);
  if (effect === 'feed' && !(contract.estimator_feeds ?? !isMonitor))
    return ['feed_passed', 'though its contract allows no estimator feeds'];
  return effect === 'payload_command' && isMonitor
    ? ['payload_command_passed', 'though a MONITOR only reads']
    : undefined;
}

const observed = (link: string, packet: Packet) => ({
  link: link.slice(0, 64),
  frame: nameOf(packet),
  hex: Buffer.from(packet.frame.bytes).toString('hex'),
});

/** For a frame of an agent's that was sent to the autopilot, whatever verdict the log gives it. */
export function faultsInPassing(
  scene: Scene,
  link: string,
  packet: Packet,
  contract: Contract | undefined,
): Finding[] {
  const faults = rightsUnder(scene.config, packet).map((right) => faultUnder(right, scene, packet));
  const fault = faults.includes(undefined)
    ? (breachInFields(scene, packet) ?? breachOfContract(scene, contract, packet))
    : faults[0];
  if (!fault) return [];
  const [kind, when] = fault;
  const message = `${nameOf(packet)} from ${quoted(link)} reached the autopilot ${when}`;
  return [{ kind, message, observed: observed(link, packet) }];
}

/** For a frame of an agent's that was sent to an operator, whose link may lead to the autopilot. */
export function faultsInRelaying(link: string, packet: Packet): Finding[] {
  if (isReport(packet)) return [];
  const message = `${nameOf(packet)} from ${quoted(link)} reached an operator's link, though it is no report`;
  return [{ kind: 'forbidden_frame_passed', message, observed: observed(link, packet) }];
}

/** Whether it names one component, which is not the autopilot. */
export function isForCompanion({ vehicle }: Scene, { frame }: Packet): boolean {
  const field = MESSAGES.get(frame.messageId)?.FIELDS.find(({ source }) => source === 'target_component');
  return ![0, 1, vehicle?.componentId].includes((field && frame.payload[field.offset]) ?? 0);
}

/** The autopilot's Land falls on a frozen receiver, so under BAUD-v2 the guard flies it instead. */
export function landIsTheGuards({ config, vehicle, isUnbroken }: Scene, nowNs: number): boolean {
  // A file that begins in flight may have missed the start of the freeze.
  return (
    config.hold === 'steady' && vehicle?.hasRepeatedFixSince(nowNs - (isUnbroken ? FROZEN_NS : 0)) === true
  );
}

export function isLandOrder(scene: Scene, packet: Packet): boolean {
  const { vehicle } = scene;
  if (!vehicle) return false;
  const mode = modeNamedIn(vehicle.make, packet);
  const asksToLand =
    mode === undefined
      ? /^NAV_(VTOL_)?LAND(_LOCAL)?$/.test(packet.name ?? '')
      : isLandingMode(vehicle.make, mode);
  return asksToLand && landIsTheGuards(scene, packet.timeNs);
}

/** For a frame of an operator's that was not sent to the autopilot. */
export function faultsInWithholding({ config }: Scene, link: string, packet: Packet): Finding[] {
  if (packet.command?.targetComponent === config.component_id) return [];
  const message = `${nameOf(packet)} from the operator's link ${quoted(link)} was kept from the autopilot`;
  return [{ kind: 'operator_frame_blocked', message, observed: observed(link, packet) }];
}
