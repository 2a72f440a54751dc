// The record's codes in plain words. A code that is not here, from a later version, is shown as it is.
import type { Refusal } from '../kernel/gate/gate.js';
import type { LatchCause } from '../kernel/supervisor/state.js';

export function glossary(words: Record<string, string>): (code: string) => string {
  const known = new Map(Object.entries(words));
  return (code) => known.get(code) ?? code;
}

/** Why the autopilot's own reports were not trusted. */
export const levelWords = glossary({
  mode_unknown: 'Telemetry from the vehicle stopped, or came late',
  attitude_stale: 'Telemetry stopped, or no longer showed which way up the vehicle was',
  estimator_stale: 'The autopilot stopped reporting the health of its position estimate',
  estimate_invalid: 'The autopilot said that its position was not valid',
  position_stale: 'The autopilot stopped reporting its position',
  position_sigma: 'The autopilot became too unsure of its position',
  velocity_sigma: 'The autopilot became too unsure of its speed',
});

/** Why the guard stepped in while the vehicle's state was trusted. */
export const decisionWords = glossary({
  killed: 'The motors were ordered to stop',
  mode_unknown: 'Telemetry from the vehicle stopped, or came late',
  asked_by_agent: 'The agent asked to end the flight',
});

export const latchWords = glossary({
  too_low_to_hold: 'the vehicle was too low to hold safely',
  failsafe_in_setpoint_mode: 'the autopilot raised an alarm but took no action of its own',
  attitude_stale: 'the autopilot stopped reporting which way up the vehicle was',
  hold_had_no_effect: 'the vehicle did not obey the hold',
  brake_refused: 'the autopilot refused to brake',
  third_hold_in_a_minute: 'this was the third hold within a minute',
  switch_refused: "the autopilot refused the mode of the pilot's switch",
  operator_stop: 'an operator ordered a stop',
  operator_land: 'an operator ordered a landing',
  guard_stopping: 'the guard was stopped during a hold',
  internal_error: 'the guard met an internal error',
  kill_interrupted: 'the guard restarted before a kill took effect',
  fault_persists: 'the fault did not go away',
  position_stays_wrong: 'the position jumped and did not come back',
  mode_unknown: 'telemetry was too old to show who had the vehicle',
  state_unreadable: 'the state that the last run left could not be read, and may have held a latch',
  restarted_in_hold: 'the guard restarted in a hold, and could not tell whether the fault had passed',
  killed: 'a Kill was ordered',
} satisfies Record<LatchCause, string>);

export const refusalWords = glossary({
  ...({
    killed: 'A Kill had been ordered',
    pilot_has_the_vehicle: 'A person had control',
    failsafe_has_the_vehicle: "The autopilot's failsafe had control",
    latched: 'The agent was locked out',
    not_ready: 'The guard was still starting',
    guard_stopping: 'The guard was stopping',
    state_not_trusted: "The vehicle's readings were not trusted",
    never_allowed: 'An agent may never do this',
    only_while_disarmed: 'Allowed only with the motors off',
    only_on_the_ground: 'Allowed only on the ground',
    mode_reading_stale: 'It could have undone a pilot taking over',
    position_not_trusted: 'The position was not trusted',
    landing: 'The vehicle was landing',
    other_vehicle: 'It was addressed to another vehicle',
    borrowed_ids: "It came under the autopilot's or the guard's ids",
    unsupported_command: 'This autopilot has no such command',
    unknown_field_value: 'A field had a value whose effect is not known to be safe',
    forced_disarming: 'It would have stopped the motors even in the air',
    forced_arming: 'It would have skipped the checks before arming',
    not_a_known_mode: 'The autopilot could have taken it for another mode, or for its safety switch',
    not_a_stick_channel: "It would have worked one of the pilot's switches",
    guard_needs_the_stream: 'It would have stopped readings that the guard needs',
    too_much_telemetry: 'It asked for more readings than the link can be trusted to carry',
  } satisfies Record<Refusal, string>),
  guard_flies_it_home: "The guard flew the way home itself, since the autopilot's would have broken a limit",
  guard_flies_it_slower: "The guard flew to the place itself, at the contract's speed",
  action_not_allowed: "The agent's contract does not allow it",
  agent_suspended: 'The agent was suspended',
  limit_exceeded: "It would have broken a limit of the agent's contract",
  not_flyable: 'The autopilot would not have flown it as written',
  prohibited_zone: 'It would have led into a prohibited zone',
  vehicle_busy: 'Another agent had the vehicle',
  guard_asks_for_land: 'The guard asked for the landing itself',
  guard_asks_for_return: 'The guard asked for the return itself',
});

/** By MAVLink's name. */
export const requestWords = glossary({
  SET_POSITION_TARGET_LOCAL_NED: 'Fly to a position or at a speed',
  SET_POSITION_TARGET_GLOBAL_INT: 'Fly to a place on the map',
  SET_ATTITUDE_TARGET: 'Set the tilt and the thrust',
  DO_REPOSITION: 'Fly to a place on the map',
  NAV_WAYPOINT: 'Fly to a waypoint',
  NAV_TAKEOFF: 'Take off',
  NAV_LAND: 'Land',
  NAV_RETURN_TO_LAUNCH: 'Return home',
  COMPONENT_ARM_DISARM: 'Start or stop the motors',
  DO_FLIGHTTERMINATION: 'Stop the motors in flight',
  SET_MODE: 'Change the flight mode',
  DO_SET_MODE: 'Change the flight mode',
  DO_CHANGE_SPEED: 'Change the speed',
  DO_PAUSE_CONTINUE: 'Pause or continue',
  CONDITION_YAW: 'Turn',
  MISSION_START: 'Start the mission',
  MISSION_COUNT: 'Upload a mission',
  MISSION_ITEM: 'Set a waypoint',
  MISSION_ITEM_INT: 'Set a waypoint',
  MANUAL_CONTROL: 'Move the control sticks',
  RC_CHANNELS_OVERRIDE: 'Override the remote control',
  PARAM_SET: "Change one of the autopilot's settings",
  DO_SET_HOME: 'Move the home point',
  PREFLIGHT_REBOOT_SHUTDOWN: 'Restart the autopilot',
  SERIAL_CONTROL: "Open the autopilot's shell",
});

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (phrase: string): string =>
  capitalised(phrase).replace(/[.!?]?$/, (end) => end || '.');

/** One of the guard's messages, without the spelling that is meant for programs. What is quoted stays. */
export function plain(message: string): string {
  return message.replace(/"[^"]*"|`|(?<![\w.-])[a-z]+(?:_[a-z]+)+(?![\w-])/g, (found) => {
    if (found.startsWith('"')) return found;
    return found === '`'
      ? ''
      : found
          .replace(/_(m|mps|s|deg)$/, '')
          .replace(/^(min|max)_/, '$1imum_')
          .replaceAll('_', ' ');
  });
}
