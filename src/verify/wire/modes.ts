// Questions about a flight mode, answered from the table of autopilots.
import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import { AUTOPILOTS, type Make } from './autopilots.js';
import type { Packet } from './packet.js';

export const listedName = (make: Make, mode: number): string | undefined =>
  AUTOPILOTS[make].listedModes.get(mode);

export const takesSetpoints = (make: Make, mode: number): boolean =>
  ['guided', 'guided_nogps', 'offboard'].includes(listedName(make, mode) ?? '');

export const isManualMode = (make: Make, mode: number): boolean =>
  AUTOPILOTS[make].manualModes.includes(mode);

export const isLandingMode = (make: Make, mode: number): boolean =>
  listedName(make, mode) === 'land' || AUTOPILOTS[make].otherLandingModes.includes(mode);

export const isReturnMode = (make: Make, mode: number): boolean =>
  listedName(make, mode) === 'return' || AUTOPILOTS[make].otherReturnModes.includes(mode);

export const isMissionMode = (make: Make, mode: number): boolean => mode === AUTOPILOTS[make].missionMode;

export const describeMode = (make: Make, mode: number): string => AUTOPILOTS[make].describeMode(mode);

/** The mode that a frame names outright, if it does. */
export function modeNamedIn(make: Make, { name, command, frame }: Packet): number | undefined {
  if (name === 'SET_MODE') return decode(common.SetMode, frame).customMode;
  return command && AUTOPILOTS[make].modeNamedBy(name, command);
}
