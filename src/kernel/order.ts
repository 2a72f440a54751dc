// What a cycle decides, and how that reaches the wire.
import type { Quaternion } from '../geometry/quaternion.js';
import { FORCE_DISARM } from './mavlink/command.js';
import { CMD, common } from './mavlink/dialect.js';
import type { ActuatorCommand, DecisionKind, MessageOf } from '../schema/records.js';
import type { NamedMode, OutgoingCommand } from './vehicle/autopilot.js';
import { requestMode } from './mode-change.js';
import type { Flight } from './step.js';
import { sendCommand, sendToAutopilot, targetOf } from './output/wire.js';

export interface HoldCommand {
  /** `hold` is level and keeps its height. `steady` may lean or sink, which only BAUD-v2 allows. */
  type: 'hold' | 'steady';
  attitude: Quaternion;
  thrust: number;
  arrest?: OutgoingCommand;
}

export type Command =
  | HoldCommand
  | { type: 'kill' }
  /** Zero velocity trusts the estimate, so it is only for `proceed`. `halt` is at a contract's limit. */
  | { type: 'stop' | 'halt' };

export interface Order {
  kind: DecisionKind;
  reason: string;
  command?: Command;
  mode?: NamedMode;
}

export type Actuation = Pick<MessageOf<'/actuations'>, 'actuator_command' | 'mode_request' | 'reason'>;

const REASONS = {
  hold: 'attitude_hold_hold',
  steady: 'attitude_hold_steady',
  kill: 'kill_zero_throttle',
  stop: 'stop_for_silent_agent',
  halt: 'stop_at_limit',
};

/** The one mask that both autopilots take as attitude and thrust. */
const IGNORE_BODY_RATES = 0b111;
export const ONLY_VELOCITY_AND_YAW_RATE = 0b0101_1100_0111;

function describe(command: Command): ActuatorCommand {
  switch (command.type) {
    case 'hold':
    case 'steady':
      return { q_target: [...command.attitude], thrust_normalized: command.thrust };
    case 'kill':
      return { throttle: [0, 0, 0, 0] };
    case 'stop':
    case 'halt':
      return { velocity_ned_mps: [0, 0, 0] };
  }
}

function transmit(flight: Flight, command: Command): void {
  const setpoint = { ...targetOf(flight.vehicle), timeBootMs: Math.floor(flight.timeNs / 1e6) };
  switch (command.type) {
    case 'hold':
    case 'steady': {
      sendToAutopilot(flight, common.SetAttitudeTarget, {
        ...setpoint,
        typeMask: IGNORE_BODY_RATES,
        q: [...command.attitude],
        thrust: command.thrust,
      });
      if (command.arrest) sendCommand(flight, command.arrest);
      return;
    }
    case 'kill': {
      sendCommand(flight, { id: CMD.COMPONENT_ARM_DISARM, params: [0, FORCE_DISARM] });
      return;
    }
    case 'stop':
    case 'halt': {
      sendToAutopilot(flight, common.SetPositionTargetLocalNed, {
        ...setpoint,
        coordinateFrame: common.MavFrame.LOCAL_NED,
        typeMask: ONLY_VELOCITY_AND_YAW_RATE,
      });
      return;
    }
  }
}

/** PX4 refuses Offboard without a setpoint before it. ArduCopter ignores one sent before Guided. */
export function withMode(flight: Flight, mode: NamedMode | undefined, sendSetpoint: () => void): boolean {
  if (flight.autopilot.needsSetpointsFirst) sendSetpoint();
  const requested = mode !== undefined && requestMode(flight, mode);
  if (!flight.autopilot.needsSetpointsFirst) sendSetpoint();
  return requested;
}

export function actuate(flight: Flight | undefined, { kind, command, mode }: Order): Actuation {
  const requested =
    flight !== undefined &&
    withMode(flight, mode, () => {
      if (command && !flight.config.monitor) transmit(flight, command);
    });
  const otherwise = requested ? 'mode_request' : `no_command_for_${kind}`;
  return {
    actuator_command: command ? describe(command) : null,
    mode_request: requested && mode ? mode.request : null,
    reason: command ? REASONS[command.type] : otherwise,
  };
}
