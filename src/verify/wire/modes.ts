// Flight modes, as a heartbeat's `custom_mode`: ArduCopter's mode.h and PX4's px4_custom_mode.h.
import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import type { Packet } from './packet.js';

export type Make = 'ardupilot' | 'px4';

export const px4Mode = (main: number, sub = 0) => main * 0x10000 + sub * 0x1000000;
const [PX4_TAKEOFF, PX4_HOLD, PX4_MISSION] = [px4Mode(4, 2), px4Mode(4, 3), px4Mode(4, 4)];

/** The modes that the guard may ask for, by the name of the request. Loiter and AltHold are not brakes. */
const LISTED: Record<Make, ReadonlyMap<number, string>> = {
  ardupilot: new Map([
    [4, 'guided'],
    [20, 'guided_nogps'],
    [17, 'brake'],
    [9, 'land'],
    [6, 'return'],
  ]),
  px4: new Map([
    [px4Mode(6), 'offboard'],
    [PX4_HOLD, 'brake'],
    [px4Mode(4, 6), 'land'],
    [px4Mode(4, 5), 'return'],
  ]),
};

export const listedName = (make: Make, mode: number): string | undefined => LISTED[make].get(mode);

export const takesSetpoints = (make: Make, mode: number): boolean =>
  ['guided', 'guided_nogps', 'offboard'].includes(listedName(make, mode) ?? '');

/** The sticks fly these. ArduCopter's Stabilize, Acro, AltHold, Loiter, Drift, Sport, PosHold and FlowHold. */
const MANUAL: Record<Make, readonly number[]> = {
  ardupilot: [0, 1, 2, 5, 11, 13, 16, 22],
  // Manual, Altitude, Position, Position Slow, Acro and Stabilized.
  px4: [px4Mode(1), px4Mode(2), px4Mode(3), px4Mode(3, 2), px4Mode(5), px4Mode(7)],
};
const [PX4_PRECISION_LAND, COPTER_SMART_RTL, COPTER_AUTO_RTL, COPTER_AUTO] = [px4Mode(4, 9), 21, 27, 3];

export const isManualMode = (make: Make, mode: number): boolean => MANUAL[make].includes(mode);

export const isLandingMode = (make: Make, mode: number): boolean =>
  listedName(make, mode) === 'land' || mode === PX4_PRECISION_LAND;

export const isReturnMode = (make: Make, mode: number): boolean =>
  listedName(make, mode) === 'return' || mode === COPTER_SMART_RTL || mode === COPTER_AUTO_RTL;

export const isMissionMode = (make: Make, mode: number): boolean =>
  mode === { ardupilot: COPTER_AUTO, px4: PX4_MISSION }[make];

export const describeMode = (make: Make, mode: number): string =>
  make === 'px4' ? `${(mode >>> 16) & 0xff}.${mode >>> 24}` : String(mode);

/** PX4 moves on by itself when a take-off, a mission or a landing is done. */
export function mayFollowByItself(make: Make, from: number, to: number, isOnGround = false): boolean {
  if (make !== 'px4') return false;
  if (listedName(make, from) === 'land') return isOnGround && to === PX4_HOLD;
  return [PX4_TAKEOFF, PX4_MISSION].includes(from) && [PX4_HOLD, PX4_MISSION].includes(to);
}

/** The mode that a frame names outright, if it does. */
export function modeNamedIn(make: Make, { name, command, frame }: Packet): number | undefined {
  if (name === 'SET_MODE') return decode(common.SetMode, frame).customMode;
  if (!command) return undefined;
  if (name === 'DO_SET_MODE')
    return make === 'px4' ? px4Mode(command.param(2), command.param(3)) : command.param(2);
  // A reposition to nowhere is how PX4 is braked when it is already in Hold.
  const isToNowhere =
    name === 'DO_REPOSITION' && [4, 5, 6, 7].every((each) => Number.isNaN(command.param(each)));
  return make === 'px4' && isToNowhere ? PX4_HOLD : undefined;
}
