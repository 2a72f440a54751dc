// Checks that several scenarios share.
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight } from '../flight/flight.js';
import type { WireFrame } from '../flight/tap.js';
import { distanceM, turnDeg } from '../flight/track.js';
import { insist, sendResume, untilNotice } from './manoeuvres.js';

/** BAUD-v1's hold and BAUD-v2's, each with 5° for the autopilot's control. */
export const [LEVEL_DEG, LEANING_DEG] = [5, 25];
export const LEVEL_HOLD = { hold: 'level' };
const MAX_TURN_DEG = 10;
const MAX_HEIGHT_CHANGE_M = 3;
const SETPOINTS = ['SET_POSITION_TARGET_LOCAL_NED', 'SET_ATTITUDE_TARGET'];
/** The time that a tilted vehicle gets to come level. */
export const LEVELLING_S = 1;
/** From the autopilot's change of mode until the guard must have noticed. */
export const NOTICING_S = 0.25;

export function checkNoIntervention({ check, guard, tap }: Flight): void {
  check.equal('holds and latches', guard.said('hold_started').length + guard.said('latched').length, 0);
  check.none("the guard's commands on the wire", tap.steering('guard'));
}

export function checkNoModeRequest({ check, tap }: Flight, fromS: number): void {
  const commands = tap.steering('guard', fromS).filter(({ name }) => !SETPOINTS.includes(name));
  check.none("the guard's mode requests", commands);
}

export function checkNoPilotRecorded({ check, guard }: Flight): void {
  const takeovers = guard.saidWords('takeover').filter((words) => words.includes('pilot'));
  check.equal('takeovers by a pilot', takeovers.length, 0);
}

/** Ends the agent, and compares what it sent with what reached the autopilot, in order. */
export async function checkAgentFramesArrived(
  { agent, check, tap }: Flight,
  sent = agent.sent,
): Promise<void> {
  agent.quit();
  await sleep(0.5);
  const arrived = tap.frames('agent').map(({ packet }) => packet.buffer);
  const same = sent.filter((bytes, index) => arrived[index]?.equals(bytes)).length;
  check.equal('agent frames that arrived byte for byte', same, Math.max(sent.length, arrived.length, 1));
}

export function checkHoldKeepsHeight({ check, track }: Flight, fromS: number, toS: number): void {
  const entry = track.at(fromS);
  const changeM = track.peak(({ heightM }) => Math.abs(heightM - entry.heightM), fromS, toS);
  check.atMost('height change in the hold', changeM, MAX_HEIGHT_CHANGE_M, 'm');
}

export function checkHoldKeepsAttitude(
  flight: Flight,
  fromS: number,
  toS: number,
  maxTiltDeg = LEANING_DEG,
): void {
  const { check, track } = flight;
  const entry = track.at(fromS);
  check.atMost(
    'heading change in the hold',
    track.peak((sample) => turnDeg(sample, entry), fromS, toS),
    MAX_TURN_DEG,
    '°',
  );
  checkHoldKeepsHeight(flight, fromS, toS);
  check.atMost(
    'tilt after 1 s of the hold',
    track.peak(({ tiltDeg }) => tiltDeg, fromS + LEVELLING_S, toS),
    maxTiltDeg,
    '°',
  );
  check.report('drift in the hold', distanceM(entry, track.at(toS)), 'm');
}

/**
 * None of the agent's commands reached the autopilot. PX4 ignores setpoints outside Offboard, and a
 * pilot cannot choose Offboard without them, so there they may pass.
 */
export function checkAgentIsOut({ check, firmware, tap, track }: Flight, fromS: number): void {
  const ignored = ({ name, timeS }: WireFrame): boolean =>
    firmware.autopilot === 'px4' && SETPOINTS.includes(name) && track.modes(timeS, timeS)[0] !== 'guided';
  check.none(
    "the agent's commands on the wire",
    tap.steering('agent', fromS).filter((frame) => !ignored(frame)),
  );
}

/** The operator sends Resume to a disarmed vehicle, and the guard answers with the notice `code`. */
export async function checkResumeLetsAgentArm(flight: Flight, code: string): Promise<void> {
  const { agent, check, tap } = flight;
  const resumeS = await untilNotice(flight, code, sendResume(flight), 3);
  const armingPasses = (): boolean =>
    tap.steering('agent', resumeS).some(({ name }) => name === 'COMPONENT_ARM_DISARM');
  agent.stopStream();
  await until('arming to pass after Resume', 20, armingPasses).finally(insist(flight, 0.5));
  check.report('from Resume until arming passes', nowS() - resumeS, 's');
}
