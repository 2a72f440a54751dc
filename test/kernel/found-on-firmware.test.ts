// What flights on real firmware showed, and the simulator at first did not.
import { common } from 'node-mavlink';
import { expect, test } from 'vitest';
import { Rig } from './rig.js';

const RC_RECEIVER = common.MavSysStatusSensor.SENSOR_RC_RECEIVER;

test("takes no failsafe value for a pilot's switch, though PX4 calls a lost receiver absent", () => {
  const rig = Rig.cruising('px4', { radio: { at: 'position' }, parameters: { COM_RCL_EXCEPT: 7 } });
  rig.falseAlarm('height', 10).until(() => rig.mode === 'brake');
  rig.vehicle.loseRadio({ switchTo: 'brake' });
  rig.run(2.5);
  expect(rig.heard('agent', common.SysStatus).at(-1).onboardControlSensorsPresent & RC_RECEIVER).toBe(0);
  expect(rig.notices('takeover')).toEqual([]);
});
