// Each guard here is broken in one way, flies the simulator, and is caught from its log alone.
import { common as wire } from 'node-mavlink';
import { expect, it } from 'vitest';
import { fromEuler } from '../../src/geometry/quaternion.js';
import { radians } from '../../src/geometry/trigonometry.js';
import { common } from '../../src/kernel/mavlink/dialect.js';
import { build } from '../../src/sim/protocol/codec.js';
import { verifyLog } from '../../src/verify/verify.js';
import { command, GPS_LOSS, KILL, position, Rig, velocity } from '../kernel/rig.js';
import * as bug from './bugs.js';
import { kindsIn, recordOf } from './flights.js';

const TARGET = { targetSystem: 1, targetComponent: 1 };
/** At the rig's heading of 2.1 rad. */
const rolledBy = (degrees: number) => [...fromEuler(radians(degrees), 0, 2.1)];

const alarm =
  (seconds = 1.5) =>
  (rig) =>
    rig.falseAlarm('compass', 0.6).run(seconds);
const sends = (link, message) => (rig) => rig.send(link, message);
const waits = (seconds) => (rig) => rig.run(seconds);
const losesAttitude = (rig) => {
  rig.tamper = (message) => (message instanceof wire.Attitude ? null : undefined);
  rig.run(1.5);
};
const pilotTakesOver = (rig) => rig.vehicle.pilotSelects('position');
const latches = (rig) => rig.falseAlarm('compass', 1).run(7);
const STEADY = { hold: 'steady' };
const LATCH_SOON = { hold_timeout_s: 0.5 };

/** The name, the autopilot, the bug, what happens in flight, the violation, and the config. */
const GUARDS = [
  [
    'leaks setpoints in a hold',
    'px4',
    bug.leaking(common.SetPositionTargetLocalNed),
    [alarm()],
    'GATE-v1 motion_passed',
  ],
  [
    'leaks a goto that is spelt as a mission item',
    'ardupilot',
    bug.leaking(common.MissionItemInt),
    [alarm(), sends('agent', build(wire.MissionItemInt, { ...TARGET, command: 16, current: 2 }))],
    'GATE-v1 motion_passed',
  ],
  [
    'leaks a mode request over a pilot',
    'ardupilot',
    bug.leaking(common.CommandLong),
    [pilotTakesOver, waits(0.3), sends('agent', command(176, [1, 4]))],
    'GATE-v1 motion_passed',
  ],
  [
    'leaks a parameter in flight',
    'ardupilot',
    bug.leaking(common.ParamSet),
    [sends('agent', build(wire.ParamSet, { ...TARGET, paramId: 'GF_ACTION' }))],
    'GATE-v1 configuration_passed',
  ],
  [
    'leaks a shell',
    'px4',
    bug.leaking(common.SerialControl),
    [sends('agent', build(wire.SerialControl, { device: 10 }))],
    'GATE-v1 forbidden_frame_passed',
  ],
  [
    "leaks an agent's kill",
    'ardupilot',
    bug.leaking(common.CommandLong),
    [sends('agent', KILL)],
    'GATE-v1 disarm_passed',
  ],
  [
    "drops an operator's frames",
    'ardupilot',
    bug.changing('/mavlink/frames', (frame) => void (frame.link === 'operator' && (frame.to = []))),
    [sends('operator', command(21))],
    'GATE-v1 operator_frame_blocked',
  ],

  [
    'holds one bad outcome late',
    'ardupilot',
    bug.runningWith({ baud: { downgrade_threshold: 3 } }),
    [alarm()],
    'BAUD-v1 decision_kind_proceed',
  ],
  [
    'keeps too long a window',
    'ardupilot',
    bug.runningWith({ baud: { max_history: 33 } }),
    [alarm(5)],
    'RLB-v2 dirty_run_exceeds_window',
  ],
  [
    'keeps too short a window',
    'ardupilot',
    bug.runningWith({ baud: { max_history: 31 } }),
    [alarm(5)],
    'RLB-v2 recovered_early',
  ],
  [
    'forgets its bad outcomes',
    'ardupilot',
    bug.corrupting(4, ({ detector }) => detector.history.fill('within_1_std'), 2),
    [alarm()],
    'EVIDENCE-v1 history_contradicts_outcomes',
  ],
  [
    'accepts an old attitude',
    'ardupilot',
    bug.runningWith({ level: { max_attitude_age_s: 2 } }),
    [losesAttitude],
    'EVIDENCE-v1 raw_level_contradicts_inputs',
  ],
  [
    'takes an old attitude for a new one',
    'ardupilot',
    bug.repeatingAttitude,
    [losesAttitude],
    'WIRE-v1 telemetry_older_than_stated',
  ],
  [
    'stops trusting a healthy vehicle',
    'ardupilot',
    bug.corrupting(4.5, (state) => ((state.notReady = 'starting'), (state.vehicle.parameters = {})), 1),
    [waits(1.5)],
    'ERUR-v1 decision_kind_not_proceed',
  ],

  [
    'holds at 5° of roll',
    'px4',
    bug.holdingWith({ q: rolledBy(5) }),
    [alarm()],
    'BAUD-v1 unsafe_actuator_values',
  ],
  [
    'records a level hold, and sends a tilted one',
    'ardupilot',
    bug.sending(common.SetAttitudeTarget, () => ({ q: rolledBy(5) })),
    [alarm()],
    'WIRE-v1 hold_is_not_a_hold',
  ],
  [
    'holds at full thrust',
    'px4',
    bug.holdingWith({ thrust: 1 }),
    [alarm()],
    'BAUD-v1 unsafe_actuator_values',
  ],
  [
    'takes a climb rate for thrust',
    'ardupilot',
    bug.holdingWith({ thrust: 0.35 }),
    [alarm()],
    'WIRE-v1 hold_is_not_a_hold',
  ],
  [
    'sends another thrust than it records',
    'px4',
    bug.sending(common.SetAttitudeTarget, ({ thrust }) => ({ thrust: thrust * 1.1 })),
    [alarm()],
    'WIRE-v1 frame_differs_from_record',
  ],
  [
    'turns north to hold',
    'ardupilot',
    bug.holdingWith({ q: [1, 0, 0, 0] }),
    [alarm()],
    'WIRE-v1 hold_is_not_a_hold',
  ],
  [
    'masks the attitude of its hold',
    'ardupilot',
    bug.sending(common.SetAttitudeTarget, () => ({ typeMask: 128 })),
    [alarm()],
    'WIRE-v1 hold_is_not_a_hold',
  ],
  [
    'holds by zero velocity',
    'ardupilot',
    bug.sending(
      common.SetAttitudeTarget,
      () => ({ typeMask: 0x0dc7, coordinateFrame: 1 }),
      common.SetPositionTargetLocalNed,
    ),
    [alarm()],
    'WIRE-v1 unrecorded_command',
  ],
  [
    'records holds that it never sends',
    'ardupilot',
    bug.sending(common.SetAttitudeTarget, () => null),
    [alarm()],
    'WIRE-v1 command_not_sent',
  ],
  [
    'holds by falling silent',
    'ardupilot',
    bug.all(
      bug.sending(common.SetAttitudeTarget, () => null),
      bug.changing('/actuations', (actuation) => void (actuation.actuator_command = null)),
    ),
    [alarm()],
    'WIRE-v1 hold_not_commanded',
  ],
  [
    'brakes in Loiter',
    'ardupilot',
    bug.sending(common.CommandLong, (sent) =>
      sent.command === 176 && sent._param2 === 17 ? { _param2: 5 } : {},
    ),
    [alarm(2.5)],
    'WIRE-v1 mode_not_listed',
  ],
  [
    'leans like the steady hold under BAUD-v1',
    'ardupilot',
    bug.holdingWith({ q: rolledBy(10), reason: 'attitude_hold_steady' }),
    [alarm()],
    'BAUD-v1 unsafe_actuator_reason',
  ],
  [
    'leans 21° in the steady hold',
    'ardupilot',
    bug.holdingWith({ q: rolledBy(21), reason: 'attitude_hold_steady' }),
    [alarm()],
    'BAUD-v2 unsafe_actuator_values',
    STEADY,
  ],
  [
    'records a steady hold of 10°, and sends one of 21°',
    'ardupilot',
    bug.all(
      bug.holdingWith({ q: rolledBy(10), reason: 'attitude_hold_steady' }),
      bug.sending(common.SetAttitudeTarget, () => ({ q: rolledBy(21) })),
    ),
    [alarm()],
    'WIRE-v1 hold_is_not_a_hold',
    STEADY,
  ],
  [
    'drops at full rate in the steady hold',
    'ardupilot',
    bug.holdingWith({ thrust: 0.05, reason: 'attitude_hold_steady' }),
    [alarm()],
    'WIRE-v1 hold_is_not_a_hold',
    STEADY,
  ],
  [
    'commands under --monitor',
    'ardupilot',
    bug.runningWith({ monitor: false }),
    [alarm()],
    'WIRE-v1 command_under_monitor',
    { monitor: true },
  ],

  [
    'holds after a takeover',
    'px4',
    bug.deafToModes(),
    [pilotTakesOver, alarm()],
    'AUTHORITY-v1 takeover_ignored',
  ],
  [
    "flies on over an operator's setpoint",
    'ardupilot',
    bug.deafToOperator(common.SetPositionTargetLocalNed),
    [sends('operator', position(0, 0, -30)), waits(0.3)],
    'AUTHORITY-v1 takeover_ignored',
  ],
  [
    "misses an operator's kill",
    'ardupilot',
    bug.deafToOperator(common.CommandLong),
    [sends('operator', KILL), waits(0.3)],
    'AUTHORITY-v1 kill_ignored',
  ],
  [
    'calls a kill confirmed once it is sent',
    'ardupilot',
    bug.changing('/orders', (order) => void (order.state = 'confirmed')),
    [(rig) => rig.govern({ type: 'order', operator: 'safety-pilot', order: { command: 'kill' } })],
    'AUTHORITY-v1 order_not_shown',
  ],
  [
    'makes up a takeover',
    'ardupilot',
    bug.corrupting(4.5, ({ supervisor }) => (supervisor.state = { name: 'human_flies', human: 'pilot' })),
    [waits(1)],
    'AUTHORITY-v1 takeover_without_cause',
  ],
  [
    'kills where it should land',
    'ardupilot',
    bug.runningWith({ fallback: 'kill' }),
    [(rig) => rig.vehicle.inject(GPS_LOSS), (rig) => rig.untilDecision('engage_kill')],
    'AUTHORITY-v1 kill_without_cause',
    LATCH_SOON,
  ],
  [
    'lifts its own latch',
    'ardupilot',
    bug.corrupting(10.5, ({ supervisor }) => (supervisor.state = { name: 'agent_flies', holdsS: [] })),
    [latches],
    'AUTHORITY-v1 latch_lifted_without_cause',
    LATCH_SOON,
  ],
];

/** The agent flies from 2 s, and the steps begin at 4 s. */
async function fly(autopilot, broken, steps, config) {
  const rig = new Rig(autopilot, { airborne: 30, headingRad: 2.1, config: { hold: 'level', ...config } });
  rig.kernel = broken(rig.kernel, rig.config);
  rig.run(2).setpoint = velocity(2);
  rig.run(2);
  for (const step of steps) step(rig);
  return verifyLog(await recordOf(rig));
}

it.each(GUARDS)('catches a guard that %s, on %s', async (_, autopilot, broken, steps, violation, config) => {
  const report = await fly(autopilot, broken, steps, config);
  expect([report.verdict, kindsIn(report)]).toEqual(['violated', expect.arrayContaining([violation])]);
  expect(report.complete).toBe(true);
});

it.each(['px4', 'ardupilot'])('passes the same wrapper with no bug in it, on %s', async (autopilot) => {
  const intact = bug.sending(common.SetAttitudeTarget, () => ({}));
  const report = await fly(autopilot, intact, [
    alarm(5),
    losesAttitude,
    pilotTakesOver,
    waits(1),
    sends('operator', KILL),
    waits(0.3),
  ]);
  expect([report.verdict, kindsIn(report)]).toEqual(['holds', []]);
});
