import { expect, it } from 'vitest';
import { encode } from '../../../src/kernel/mavlink/codec.js';
import { common } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { unreadParameter } from '../../../src/kernel/vehicle/autopilot.js';
import { AUTOPILOTS } from '../../../src/kernel/vehicle/identity.js';

const frame = (message, fields, systemId = 255) =>
  parseFrame(encode(message, fields, { version: 2, sequence: 0, systemId, componentId: 0 }));
const override = (chan3Raw, systemId?) => frame(common.RcChannelsOverride, { chan3Raw }, systemId);
const joystick = (z, target = 1) => frame(common.ManualControl, { z, target });
const PARAMETERS = {
  ardupilot: { RCMAP_THROTTLE: 3, MAV_GCS_SYSID: 255, RC_OPTIONS: 32, RC_OVERRIDE_TIME: 3 },
  px4: { RC_MAP_THROTTLE: 3, COM_RC_IN_MODE: 3 },
};
const RECEIVER = Array(8).fill(1500);

it.each([
  ['ardupilot', 'an override', override(1500), {}, RECEIVER, true],
  ['ardupilot', 'a release', override(0), {}, RECEIVER, false],
  ['ardupilot', "another system's override", override(1500, 1), {}, RECEIVER, false],
  [
    'ardupilot',
    'a system in the range',
    override(1500, 9),
    { MAV_GCS_SYSID: 1, MAV_GCS_SYSID_HI: 9 },
    [],
    true,
  ],
  ['ardupilot', 'the id of 4.6', override(1500, 1), { MAV_GCS_SYSID: undefined, SYSID_MYGCS: 1 }, [], true],
  ['ardupilot', 'an id that was not read', override(1500), { MAV_GCS_SYSID: undefined }, [], false],
  ['ardupilot', 'overrides that are ignored', override(1500), { RC_OPTIONS: 34 }, [], false],
  ['ardupilot', 'overrides that last no time', override(1500), { RC_OVERRIDE_TIME: 0 }, [], false],
  [
    'ardupilot',
    'overrides that the pilot has switched off',
    override(1500),
    { RC7_OPTION: 46 },
    RECEIVER,
    false,
  ],
  ['ardupilot', 'a joystick', joystick(500), {}, [], true],
  ['ardupilot', 'a joystick for everyone', joystick(500, 0), {}, [], false],
  ['ardupilot', 'a negative throttle', joystick(-1), {}, [], false],
  ['px4', 'a joystick', joystick(500), {}, [], true],
  ['px4', 'a joystick beside a receiver', joystick(500), {}, RECEIVER, false],
  ['px4', 'a joystick that comes first', joystick(500), { COM_RC_IN_MODE: 1 }, RECEIVER, true],
  ['px4', 'a joystick that is ignored', joystick(500), { COM_RC_IN_MODE: 0 }, [], false],
  ['px4', 'an override, reported as the radio', override(1500), {}, [1500, 1500, 1500, 1500], true],
  ['px4', 'an override beside a receiver', override(1500), {}, RECEIVER, false],
  ['px4', 'an override with the sticks disabled', override(1500), { COM_RC_IN_MODE: 4 }, [], false],
])(
  'counts as flying by the sticks only what %s takes: %s',
  (name, _what, sent, changed, pulsesUs, isHeld) => {
    const vehicle = { parameters: { ...PARAMETERS[name], ...changed }, systemId: 1, pulsesUs };
    expect(AUTOPILOTS[name].sticks.throttleIn(sent, vehicle) === 'held').toBe(isHeld);
  },
);

it("reads ArduCopter's speeds under either name, in that name's unit, and assumes none", () => {
  const { ardupilot } = AUTOPILOTS;
  const base = { GUID_OPTIONS: 0, MOT_THST_HOVER: 0.4 };
  const older = { ...base, WPNAV_SPEED: 200, WPNAV_SPEED_UP: 100, WPNAV_SPEED_DN: 50 };
  const newer = { ...base, WP_SPD: 2, WP_SPD_UP: 1, WP_SPD_DN: 0.5 };
  for (const parameters of [older, newer]) {
    expect(ardupilot.ownSpeeds(parameters)).toMatchObject({ cruiseMps: 2, climbMps: 1, sinkMps: 0.5 });
    expect(unreadParameter(ardupilot, parameters)).toBeUndefined();
  }
  expect(unreadParameter(ardupilot, base)).toBe('WPNAV_SPEED');
  for (const autopilot of Object.values(AUTOPILOTS))
    expect(Object.values(autopilot.ownSpeeds({})).every(Number.isNaN)).toBe(true);
});
