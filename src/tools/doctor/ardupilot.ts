// Names and values are from ArduCopter/Parameters.cpp and GCS_MAVLink. Version 4.7 renamed some.
import { type Checklist, ddsBypass, hasBit, judgeTimeout } from './checklist.js';
import { type Finding, type Parameters, warning } from './report.js';

const GROUND_STATION_ID_NAMES = ['MAV_GCS_SYSID', 'SYSID_MYGCS'];
const NO_FORWARDING_BITS = new Map([
  ...[1, 2, 3, 4].map((n) => [`MAV${n}_OPTIONS`, 1] as const),
  ...[1, 2, 3, 4].map((n) => [`SERIAL${n}_OPTIONS`, 10] as const),
]);
const THRUST_AS_THRUST_BIT = 3;
const UNSTABILIZED_BITS = [4, 5];
const CONTINUE_IN_AUTO_BIT = 1;
const MAX_GROUND_STATION_TIMEOUT_S = 10;
const EKF_ACTIONS = new Map([
  [0, 'only reports a failed estimate'],
  [2, 'answers a failed estimate with AltHold, where a low throttle stick flies into the ground'],
]);

const without = (value: number, ...bits: number[]) => bits.reduce((rest, bit) => rest & ~(1 << bit), value);

function* judgeGuided({ GUID_OPTIONS: options = 0, GUID_TIMEOUT }: Parameters): Generator<Finding> {
  yield* judgeTimeout('GUID_TIMEOUT', GUID_TIMEOUT, 3);
  if (hasBit(options, THRUST_AS_THRUST_BIT)) {
    yield warning(
      'raw_thrust',
      `GUID_OPTIONS is ${options}: with bit 3 the guard, not the autopilot, must keep the height in a hold`,
      `set GUID_OPTIONS to ${without(options, THRUST_AS_THRUST_BIT)} unless the agent commands raw thrust; if it does, let MOT_THST_HOVER learn in a hover first`,
    );
  }
  if (UNSTABILIZED_BITS.some((bit) => hasBit(options, bit))) {
    yield warning(
      'guided_unstabilized',
      `GUID_OPTIONS is ${options}: with bit 4 or 5 a vehicle that is told to stop does not keep its place`,
      `set GUID_OPTIONS to ${without(options, ...UNSTABILIZED_BITS)}`,
    );
  }
}

/** The guard beats under the vehicle's system id, and only the ground-station failsafe misses a heartbeat. */
function* judgeGuardDeath(parameters: Parameters, systemId: number): Generator<Finding> {
  const { FS_GCS_ENABLE, FS_GCS_TIMEOUT = 0, FS_OPTIONS = 0 } = parameters;
  const otherId = GROUND_STATION_ID_NAMES.find((name) => (parameters[name] ?? systemId) !== systemId);
  const changes = [
    FS_GCS_ENABLE === 0 && 'FS_GCS_ENABLE to 1 (RTL) or 5 (Land)',
    FS_GCS_TIMEOUT > MAX_GROUND_STATION_TIMEOUT_S && 'FS_GCS_TIMEOUT to 5',
    hasBit(FS_OPTIONS, CONTINUE_IN_AUTO_BIT) && `FS_OPTIONS to ${without(FS_OPTIONS, CONTINUE_IN_AUTO_BIT)}`,
    otherId && `${otherId} to ${systemId} (a ground station's heartbeat and joystick then no longer count)`,
  ].filter(Boolean);
  if (changes.length === 0) return;
  yield warning(
    'guard_death_unnoticed',
    // Without a position, each of that failsafe's actions is Land: events.cpp.
    "if the guard dies, the vehicle flies on to its last target, unguarded; in the guard's descent without GPS it would hover and drift, and never land",
    `set ${changes.join(', and ')}`,
  );
}

function* judgeTakeOver({ FLTMODE_CH, FS_EKF_ACTION = NaN }: Parameters): Generator<Finding> {
  if (FLTMODE_CH === 0) {
    yield warning(
      'no_stick_override',
      'FLTMODE_CH is 0: the sticks do not take over from Guided, and there is no mode switch',
      'set FLTMODE_CH to the channel of a switch, unless an RCn_OPTION selects a mode',
    );
  }
  const action = EKF_ACTIONS.get(FS_EKF_ACTION);
  if (action) {
    const message = `FS_EKF_ACTION is ${FS_EKF_ACTION}: behind the guard, the autopilot ${action}`;
    yield warning('estimator_failsafe', message, 'set FS_EKF_ACTION to 1 (Land)');
  }
}

function* judgeForwarding(parameters: Parameters): Generator<Finding> {
  for (const [name, bit] of NO_FORWARDING_BITS) {
    const options = parameters[name] ?? 0;
    if (!hasBit(options, bit)) continue;
    yield warning(
      'forwarding_off',
      `${name} is ${options}: nothing is forwarded to or from that port, so if it is this one or the radio's, a ground station there gets none of the guard's messages`,
      `set ${name} to ${without(options, bit)}, unless the port is meant to be private`,
    );
  }
}

export const ardupilot: Checklist = {
  parameters: [
    ...['GUID_OPTIONS', 'GUID_TIMEOUT', 'FS_GCS_ENABLE', 'FS_GCS_TIMEOUT', 'FS_OPTIONS', 'FS_EKF_ACTION'],
    ...['FLTMODE_CH', 'DDS_ENABLE', ...GROUND_STATION_ID_NAMES, ...NO_FORWARDING_BITS.keys()],
  ],
  *judge(parameters, { systemId }) {
    yield* judgeGuided(parameters);
    yield* judgeGuardDeath(parameters, systemId);
    yield* judgeTakeOver(parameters);
    yield* judgeForwarding(parameters);
    if (parameters.DDS_ENABLE) yield ddsBypass('DDS_ENABLE');
  },
  thrustParameters: 'that GUID_OPTIONS exists and, with its bit 3, that MOT_THST_HOVER is right',
  integersAreBytewise: false,
  negativeIntervalIsUnlimited: false,
  needsMavlink2: false,
  moreRate:
    "raise the baud rate to 921600 at both ends (SERIALn_BAUD 921), or set this port's own stream rates (SRn_ or MAVn_ parameters) to 0",
};
