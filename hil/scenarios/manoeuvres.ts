// The steps that scenarios are made of.
import { common } from 'node-mavlink';
import { radians } from '../../src/geometry/trigonometry.js';
import { scale, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import type { Mode, Setup } from '../firmware/firmware.js';
import { STICK_US, type SwitchPosition } from '../firmware/radio.js';
import { every, nowS, sleep, until } from '../flight/clock.js';
import type { Flight } from '../flight/flight.js';
import { COMPONENTS } from '../flight/tap.js';
import { arm, command, velocityTarget } from '../mavlink/messages.js';
import { uploadMission } from '../mavlink/transfers.js';

const { MavCmd } = common;

/** Far from north, so that a hold which forgets the heading shows. */
export const COURSE_DEG = 120;
export const COURSE_RAD = radians(COURSE_DEG);
export const CRUISE_MPS = 4;
const ALONG_COURSE: Vector3 = [Math.cos(COURSE_RAD), Math.sin(COURSE_RAD), 0];
/** Long enough for a hold, and too short for a latch or a failsafe. */
const DROPOUT_S = 1;
const AIRBORNE_M = 0.15;
/** With GPS as a second source of height, PX4 would just ignore a barometer that jumps. */
export const HEIGHT_BY_BAROMETER: Setup = { parameters: { px4: { EKF2_GPS_CTRL: 5, EKF2_HGT_REF: 0 } } };

export function pointOnCourse(distanceM: number, heightM: number): Vector3 {
  return [ALONG_COURSE[0] * distanceM, ALONG_COURSE[1] * distanceM, -heightM];
}

export const untilMode = ({ track }: Flight, mode: Mode, timeoutS = 3): Promise<boolean> =>
  until(`the mode ${mode}`, timeoutS, () => track.now.mode === mode);

export const untilHeight = ({ track }: Flight, heightM: number): Promise<boolean> =>
  until(`a height of ${heightM} m`, 40, () => track.now.heightM >= heightM);

export async function armInGuided(flight: Flight): Promise<void> {
  const { agent, firmware, track } = flight;
  if (firmware.autopilot === 'px4') agent.stream(velocityTarget(ZERO, 0));
  await sleep(0.3);
  await agent.setMode('guided');
  await untilMode(flight, 'guided');
  await sleep(0.3);
  await agent.link.command(MavCmd.COMPONENT_ARM_DISARM, [1]);
  await until('arming', 3, () => track.now.armed);
  firmware.radio.throttleUs = STICK_US.centre;
}

/** The agent arms and starts to climb. */
export async function liftOff(flight: Flight, heightM: number): Promise<void> {
  const { agent, firmware } = flight;
  await armInGuided(flight);
  if (firmware.autopilot === 'px4') agent.stream(velocityTarget([0, 0, -2.5], 0));
  else await agent.link.command(MavCmd.NAV_TAKEOFF, [0, 0, 0, 0, 0, 0, heightM]);
}

/** Ends with the agent streaming a hover, as the climb runs out. */
export async function takeOff(flight: Flight, heightM: number): Promise<void> {
  await liftOff(flight, heightM);
  await untilHeight(flight, heightM - 1);
  flight.agent.stream(velocityTarget(ZERO, COURSE_RAD));
}

/** The pilot lifts an armed vehicle by the throttle stick, and centres it. */
export async function climbByStick(flight: Flight, heightM: number): Promise<void> {
  const { radio } = flight.firmware;
  await sleep(2);
  radio.throttleUs = STICK_US.high;
  await untilHeight(flight, heightM);
  radio.throttleUs = STICK_US.centre;
}

/** As `takeOff`, heading north, with the agent's link under this contract. Resolves to the time of the hover. */
export async function hoverUnder(
  flight: Flight,
  contract: Readonly<Record<string, unknown>>,
  heightM: number,
): Promise<number> {
  await flight.guard.register(contract);
  // A running guard looks for new contracts once a second.
  await sleep(2);
  await liftOff(flight, heightM);
  await untilHeight(flight, heightM - 1);
  flight.agent.stream(velocityTarget(ZERO, 0));
  await sleep(2);
  return nowS();
}

/** Ends when the vehicle really flies along the course at this speed and this climb rate. */
export async function cruise({ agent, track }: Flight, climbMps = 0, speedMps = CRUISE_MPS): Promise<void> {
  const [northMps, eastMps] = scale(ALONG_COURSE, speedMps);
  agent.stream(velocityTarget([northMps, eastMps, -climbMps], COURSE_RAD));
  await until('a steady cruise', 20, () => {
    const { now } = track;
    const turning = Math.abs(now.headingDeg - COURSE_DEG) > 10 || Math.abs(now.yawRateDegps) > 5;
    return !turning && Math.abs(now.speedMps - speedMps) < 0.3 && Math.abs(now.climbMps - climbMps) < 0.2;
  });
}

/** The agent uploads a straight leg, takes off, starts it and falls silent. Ends at cruising speed. */
export async function startMission(flight: Flight, end: Vector3): Promise<void> {
  const { agent, track } = flight;
  await uploadMission(agent.link, [end]);
  await takeOff(flight, -end[2]);
  await cruise(flight, 0, 2);
  await agent.link.command(MavCmd.MISSION_START);
  await untilMode(flight, 'mission');
  agent.stopStream();
  await until('the mission to be flown', 20, () => track.now.speedMps > CRUISE_MPS);
}

/** Starts a short loss of GPS, and returns the time. */
export function dropGps({ inject, mend }: Flight, lastsS = DROPOUT_S): number {
  setTimeout(() => mend('gps_loss'), lastsS * 1000);
  return inject('gps_loss');
}

/** Resolves to the time of the guard's first attitude setpoint on the wire. */
export function untilHold({ tap }: Flight, fromS: number): Promise<number> {
  return until(
    'a hold',
    5,
    () => tap.frames('guard', fromS).find(({ name }) => name === 'SET_ATTITUDE_TARGET')?.timeS,
  );
}

export function untilNotice({ guard }: Flight, code: string, fromS: number, timeoutS = 10): Promise<number> {
  return until(`the guard to say ${code}`, timeoutS, () => guard.said(code, fromS)[0]);
}

/** Resolves to the time of touchdown, after checking that it was no crash. */
export async function untilTouchdown({ track, check }: Flight, maxSinkMps = 1.5): Promise<number> {
  const touchdownS = await until('touchdown', 90, () => track.now.heightM < AIRBORNE_M && track.now.timeS);
  check.atMost(
    'sink rate at touchdown',
    track.peak(({ climbMps }) => -climbMps, touchdownS - 0.3),
    maxSinkMps,
    'm/s',
  );
  return touchdownS;
}

export const untilDisarmed = ({ track }: Flight): Promise<number> =>
  until('disarming', 30, () => !track.now.armed && nowS());

/** Moves the pilot's mode switch, and returns the time. */
export function flipSwitch({ firmware, timeline }: Flight, mode: SwitchPosition): number {
  firmware.radio.mode = mode;
  timeline.note('pilot', `switches to ${mode}`);
  return nowS();
}

/** The operator's Resume, addressed to the guard. Returns the time. */
export function sendResume({ operator }: Flight): number {
  const guard = { targetSystem: operator.vehicle.system, targetComponent: COMPONENTS.guard };
  operator.send(Object.assign(command(MavCmd.DO_PAUSE_CONTINUE, [1]), guard));
  return nowS();
}

/** The agent keeps asking for its mode and for arming, until the returned function is called. */
export function insist({ agent }: Flight, periodS: number): () => void {
  return every(periodS, () => {
    agent.link.send(agent.modeRequest('guided'));
    agent.link.send(arm());
  });
}
