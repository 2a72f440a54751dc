// Both estimators go on believing a frozen receiver, which bends their attitude and makes Land fall. So a latched
// guard switches it off where that stores nothing, and on again once the vehicle has disarmed.
import { common } from '../mavlink/dialect.js';
import { isOnGround } from '../vehicle/state.js';
import { announce } from '../output/notices.js';
import { isFallingBack } from '../supervisor/view.js';
import { receiverIsFrozen } from './response.js';
import type { GpsSwitch } from './state.js';
import { type Flight, isDue } from '../step.js';
import { requestParameter } from '../upkeep/requests.js';
import { mayCommand, sendCommand, sendToAutopilot, targetOf } from '../output/wire.js';

/** Either request may be lost, and repeating it does no harm. */
const [REPEATS, REPEAT_S] = [4, 0.5];

function considerSwitchingOff(flight: Flight): void {
  const { state, vehicle, autopilot, config } = flight;
  const { parameter } = autopilot.gpsSwitch;
  // A power cut would leave the parameter so. Only the level hold needs it, which cannot fly a descent.
  const isWanted =
    parameter === undefined
      ? config.frozen_gps !== 'keep'
      : config.frozen_gps === 'switch_off' && config.hold === 'level';
  if (!isWanted || !mayCommand(flight) || isOnGround(vehicle) || !receiverIsFrozen(flight)) return;
  const original = parameter === undefined ? 1 : vehicle.parameters[parameter];
  if (parameter !== undefined && original === undefined && isDue(flight, 'gps_switch', REPEAT_S))
    requestParameter(flight, parameter);
  if (!original || !isFallingBack(state.supervisor)) return;

  state.gpsSwitch = { position: 'off', repeatsLeft: REPEATS, original };
  const stored = parameter === undefined ? '' : `. If power is cut first, set ${parameter} back by hand`;
  announce(
    flight,
    'critical',
    'gps_switched_off',
    `GPS is frozen, switched off; on again at disarming${stored}`,
  );
}

function transmit(flight: Flight, { position, original }: GpsSwitch): void {
  const { parameter, command } = flight.autopilot.gpsSwitch;
  if (command) sendCommand(flight, command[position]);
  if (parameter === undefined) return;
  sendToAutopilot(flight, common.ParamSet, {
    ...targetOf(flight.vehicle),
    paramId: parameter,
    paramValue: position === 'on' ? original : 0,
    paramType: common.MavParamType.INT32,
  });
}

/** Call each cycle, once the latch is decided. */
export function tendGpsSwitch(flight: Flight): void {
  const { state, vehicle } = flight;
  if (!state.gpsSwitch) considerSwitchingOff(flight);
  const { gpsSwitch } = state;
  if (!gpsSwitch) return;
  if (gpsSwitch.position === 'off' && !vehicle.armed) {
    Object.assign(gpsSwitch, { position: 'on', repeatsLeft: REPEATS });
    announce(flight, 'info', 'gps_switched_on', 'GPS switched on again');
  }
  const isOurs = gpsSwitch.position === 'on' || isFallingBack(state.supervisor);
  if (!isOurs || gpsSwitch.repeatsLeft === 0 || !isDue(flight, 'gps_switch', REPEAT_S)) return;
  transmit(flight, gpsSwitch);
  gpsSwitch.repeatsLeft--;
  if (gpsSwitch.position === 'on' && gpsSwitch.repeatsLeft === 0) state.gpsSwitch = undefined;
}
