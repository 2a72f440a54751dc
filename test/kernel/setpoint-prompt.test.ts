// PX4 changes controllers for a new kind of setpoint only twice a second, unless a command wakes it.
import { common } from 'node-mavlink';
import { expect, it } from 'vitest';
import { Rig } from './rig.js';

const isPrompt = (message) => message.command === common.MavCmd.REQUEST_CAMERA_INFORMATION;

/** The name of what the guard sent just before each prompt. */
function prompted(rig) {
  const sent = rig.received.autopilot.map(({ message }) => message);
  return sent.flatMap((message, index) => (isPrompt(message) ? sent[index - 1].constructor.MSG_NAME : []));
}

const HOLDS = ['SET_ATTITUDE_TARGET', 'SET_ATTITUDE_TARGET'];

it('prompts PX4 after the first two setpoints of a hold, and never in a healthy flight', () => {
  const rig = Rig.cruising('px4');
  expect(prompted(rig)).toEqual([]);
  rig.falseAlarm('position', 2).untilDecision('hold').run(1.5);
  expect(prompted(rig)).toEqual(HOLDS);
});

it('prompts it again for the stop that follows the hold', () => {
  const rig = Rig.cruising('px4').falseAlarm('position', 1).untilDecision('hold');
  rig.setpoint = undefined;
  rig.untilDecision('proceed').run(1);
  expect(prompted(rig).slice(0, 3)).toEqual([...HOLDS, 'SET_POSITION_TARGET_LOCAL_NED']);
});

it.each([
  ['ardupilot', {}],
  ['px4', { monitor: true }],
])('sends none to %s with %o', (autopilot, config) => {
  const rig = Rig.cruising(autopilot, { config }).falseAlarm('position', 2).untilDecision('hold').run(1);
  expect(prompted(rig)).toEqual([]);
});
