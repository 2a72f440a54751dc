// How a decision reaches the wire.
import type { ActuatorCommand, MessageOf } from '../../schema/records.js';
import { holdSetpoint } from '../hold/attitude-hold.js';
import { FORCE_DISARM } from '../mavlink/command.js';
import { CMD, common } from '../mavlink/dialect.js';
import { notify } from '../output/notices.js';
import { sendCommand, sendToAutopilot, setpointFields, STOP_FIELDS } from '../output/wire.js';
import type { Flight } from '../step.js';
import { isRequestDue } from '../supervisor/mode-requests.js';
import type { Command, Decision } from '../supervisor/signals.js';
import type { NamedMode } from '../vehicle/autopilot.js';
import { linkFacts, tell } from './tell.js';

export type Actuation = Pick<MessageOf<'/actuations'>, 'actuator_command' | 'mode_request' | 'reason'>;
type Sent = [reason: string, command: ActuatorCommand];

/** The one mask that both autopilots take as attitude and thrust. */
const IGNORE_BODY_RATES = 0b111;

/** One may be lost, or be handled just before the setpoint that it follows. */
const PROMPTS = 2;

/** Call after a setpoint of the guard's. `isNewKind` if the one before may have needed another controller. */
function prompt(flight: Flight, isNewKind: boolean): void {
  const { state, vehicle, autopilot } = flight;
  if (isNewKind) state.promptsLeft = PROMPTS;
  if (state.promptsLeft === 0) return;
  state.promptsLeft--;
  if (autopilot.setpointPrompt && autopilot.modeKind(vehicle.mode) === 'setpoint')
    sendCommand(flight, autopilot.setpointPrompt);
}

function sendHold(
  flight: Flight,
  { sinks = false, level = false }: Command & { type: 'hold' },
): Sent | undefined {
  const isNew = !flight.state.attitudeHold;
  const setpoint = holdSetpoint(flight, { sinks, level });
  if (!setpoint) return undefined;
  const { hold, attitude, thrust, arrest, isSteady } = setpoint;
  const fields = { ...setpointFields(flight), typeMask: IGNORE_BODY_RATES, q: [...attitude], thrust };
  const isSent = sendToAutopilot(flight, common.SetAttitudeTarget, fields);
  if (arrest) sendCommand(flight, arrest);
  if (isSent) prompt(flight, isNew);
  hold.commanded = isSent ? attitude : 'withheld';
  return [
    `attitude_hold_${isSteady ? 'steady' : 'hold'}`,
    { q_target: [...attitude], thrust_normalized: thrust },
  ];
}

function sendStop(flight: Flight): void {
  const followsAttitude = flight.state.steering.last === 'attitude';
  const fields = { ...setpointFields(flight), ...STOP_FIELDS };
  if (sendToAutopilot(flight, common.SetPositionTargetLocalNed, fields)) prompt(flight, followsAttitude);
}

function send(flight: Flight, command: Command): Sent | undefined {
  switch (command.type) {
    case 'hold':
      return sendHold(flight, command);
    case 'kill':
      sendCommand(flight, { id: CMD.COMPONENT_ARM_DISARM, params: [0, FORCE_DISARM] });
      return ['kill_zero_throttle', { throttle: [0, 0, 0, 0] }];
    case 'stop':
      sendStop(flight);
      return [`stop_${command.why}`, { velocity_ned_mps: [0, 0, 0] }];
  }
}

/** Asks for the mode if that is needed, due and safe. Returns whether it did. */
export function requestMode(flight: Flight, wanted: NamedMode): boolean {
  const { state, vehicle, autopilot } = flight;
  const { modes } = state.supervisor;
  if (!isRequestDue(modes, wanted, linkFacts(flight), autopilot)) return false;
  const command = autopilot.commandFor(wanted.mode, vehicle.mode);
  const withheld = !sendCommand(flight, command);
  const by = wanted.request === 'pilot' ? 'repair' : 'guard';
  if (modes.attempt?.mode !== wanted.mode || modes.attempt.sentS.length === 0) {
    const whose = by === 'repair' ? ", which the pilot's switch chose" : '';
    const message = `${withheld ? 'would ask' : 'asking'} for ${autopilot.modeName(wanted.mode)}${whose}`;
    notify(flight, 'info', 'mode_requested', message);
  }
  tell(flight, { type: 'mode_requested', mode: wanted.mode, by, command: command.id, withheld });
  return true;
}

/** PX4 refuses Offboard without a setpoint before it. ArduCopter ignores one sent before Guided. */
export function withMode<T>(
  flight: Flight,
  mode: NamedMode | undefined,
  sendSetpoint: () => T,
): [boolean, T] {
  const ask = () => mode !== undefined && requestMode(flight, mode);
  if (!flight.autopilot.needsSetpointsFirst) return [ask(), sendSetpoint()];
  const sent = sendSetpoint();
  return [ask(), sent];
}

export function actuate(flight: Flight | undefined, { kind, command, mode }: Decision): Actuation {
  if (flight && command?.type !== 'hold') flight.state.attitudeHold = undefined;
  const [requested, sent] = flight ? withMode(flight, mode, () => command && send(flight, command)) : [];
  return {
    actuator_command: sent?.[1] ?? null,
    mode_request: requested && mode ? mode.request : null,
    reason: sent?.[0] ?? (requested ? 'mode_request' : `no_command_for_${kind}`),
  };
}
