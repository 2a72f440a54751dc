// Names and values are from commander_params.c and the module.yaml files of PX4 1.14 to 1.17.
import { type Checklist, ddsBypass, hasBit, judgeTimeout } from './checklist.js';
import { error, type Finding, type Parameters, warning } from './report.js';

const INSTANCES = [0, 1, 2];
const BRIDGES = ['UXRCE_DDS_CFG', 'ZENOH_ENABLE'];
/** COM_OBL_RC_ACT, by value. Return, Land and Hold (3 to 5) need no pilot. */
const STICK_MODES = ['Position', 'Altitude', 'Stabilized'];
const [TERMINATE, DISARM] = [6, 7];
const OVERRIDE_IN_OFFBOARD_BIT = 1;
const STICKS_DISABLED = 4;

function* judgeOffboardLoss({ COM_OBL_RC_ACT: action, COM_OF_LOSS_T }: Parameters): Generator<Finding> {
  yield* judgeTimeout('COM_OF_LOSS_T', COM_OF_LOSS_T, 1);
  if (action === undefined) return;
  const [now, fix] = [`COM_OBL_RC_ACT is ${action}`, 'set COM_OBL_RC_ACT to 5 (Hold)'];
  const mode = STICK_MODES[action];
  if (action === TERMINATE || action === DISARM) {
    yield error(
      'offboard_loss_action',
      `${now}: a restart of the guard would stop the motors in the air`,
      fix,
    );
  } else if (mode) {
    const outcome = `the vehicle goes to ${mode} mode, and descends if the throttle is low or there is no radio`;
    yield warning('offboard_loss_action', `${now}: if the guard dies in Offboard, ${outcome}`, fix);
  }
}

function* judgeSticks({ COM_RC_OVERRIDE: override, COM_RC_IN_MODE }: Parameters): Generator<Finding> {
  if (COM_RC_IN_MODE === STICKS_DISABLED) {
    yield warning(
      'no_stick_override',
      'COM_RC_IN_MODE is 4: no pilot can take over',
      'fit a radio, and set COM_RC_IN_MODE to 0',
    );
  } else if (override !== undefined && !hasBit(override, OVERRIDE_IN_OFFBOARD_BIT)) {
    const message = `COM_RC_OVERRIDE is ${override}: in Offboard the sticks do nothing, and only the mode switch takes over`;
    yield warning('no_stick_override', message, 'set COM_RC_OVERRIDE to 3');
  }
}

function* judgeForwarding(parameters: Parameters): Generator<Finding> {
  if (parameters.MAV_FWDEXTSP === 0) {
    const message = "MAV_FWDEXTSP is 0: PX4 drops every setpoint, the guard's hold included";
    yield error('setpoints_dropped', message, 'set MAV_FWDEXTSP to 1');
  }
  const off = INSTANCES.filter(
    (n) => parameters[`MAV_${n}_CONFIG`] !== 0 && parameters[`MAV_${n}_FORWARD`] === 0,
  );
  if (off.length === 0) return;
  const names = off.map((n) => `MAV_${n}_FORWARD`).join(', ');
  yield warning(
    'forwarding_off',
    `forwarding is off (${names}): unless it is on for this port and the radio's, a ground station there gets none of the guard's messages`,
    `set ${names} to 1`,
  );
}

export const px4: Checklist = {
  parameters: [
    ...['COM_OBL_RC_ACT', 'COM_OF_LOSS_T', 'COM_RC_OVERRIDE', 'COM_RC_IN_MODE', 'MAV_FWDEXTSP'],
    ...['EKF2_GPS_CTRL', ...BRIDGES],
    ...INSTANCES.flatMap((n) => ['CONFIG', 'FORWARD'].map((name) => `MAV_${n}_${name}`)),
  ],
  *judge(parameters) {
    yield* judgeOffboardLoss(parameters);
    yield* judgeSticks(parameters);
    yield* judgeForwarding(parameters);
    if (parameters.EKF2_GPS_CTRL === 0) {
      const message =
        'EKF2_GPS_CTRL is 0: PX4 ignores its GPS. Under `frozen_gps: switch_off` the guard sets that, and a power cut can leave it so';
      yield warning(
        'gps_ignored',
        message,
        'unless the vehicle flies without GPS, set EKF2_GPS_CTRL back (default 7)',
      );
    }
    yield* BRIDGES.filter((name) => parameters[name]).map(ddsBypass);
  },
  thrustParameters: 'that MPC_THR_HOVER is the thrust at which the vehicle hovers',
  integersAreBytewise: true,
  negativeIntervalIsUnlimited: true,
  needsMavlink2: true,
  moreRate:
    "raise the baud rate to 921600 at both ends, with this port's MAV_n_RATE at 0; or at 57600 baud set its MAV_n_MODE to 7 (Minimal) and MAV_n_RATE to 5200",
};
