// What flights on real firmware showed, and the simulator at first did not.
import { common } from 'node-mavlink';
import { expect, test } from 'vitest';
import { GPS_LOSS, Rig } from './rig.js';

const RC_RECEIVER = common.MavSysStatusSensor.SENSOR_RC_RECEIVER;

test("takes no failsafe value for a pilot's switch, though PX4 calls a lost receiver absent", () => {
  const rig = Rig.cruising('px4', { radio: { at: 'position' }, parameters: { COM_RCL_EXCEPT: 7 } });
  rig.falseAlarm('height', 10).until(() => rig.mode === 'brake');
  rig.vehicle.loseRadio({ switchTo: 'brake' });
  rig.run(2.5);
  expect(rig.heard('agent', common.SysStatus).at(-1).onboardControlSensorsPresent & RC_RECEIVER).toBe(0);
  expect(rig.notices('takeover')).toEqual([]);
});

test("holds after a restart in Guided without waiting for the radio's parameters", () => {
  const rig = Rig.cruising('ardupilot', { radio: { at: 'position' } });
  rig.vehicle.inject(GPS_LOSS);
  rig.untilDecision('hold').run(0.3);
  rig.tamper = (message) => (message.paramId === 'FLTMODE_CH' ? null : undefined);
  rig.restart().run(1.8);
  expect(rig.decision).toBe('hold');
});
