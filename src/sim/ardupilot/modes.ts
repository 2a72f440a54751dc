// ArduCopter's flight modes (mode.h).
import type { SwitchPosition } from '../pilot/radio.js';

interface ModeTraits {
  number: number;
  needsPosition?: true;
  preventsArming?: true;
}

const TABLE = {
  Stabilize: { number: 0 },
  Acro: { number: 1 },
  AltHold: { number: 2 },
  Auto: { number: 3, needsPosition: true, preventsArming: true },
  Guided: { number: 4, needsPosition: true },
  Loiter: { number: 5, needsPosition: true },
  RTL: { number: 6, needsPosition: true, preventsArming: true },
  Land: { number: 9, preventsArming: true },
  PosHold: { number: 16, needsPosition: true },
  Brake: { number: 17, needsPosition: true, preventsArming: true },
  'Guided-NoGPS': { number: 20 },
} satisfies Record<string, ModeTraits>;

export type CopterMode = keyof typeof TABLE;
export const MODES: Record<CopterMode, ModeTraits> = TABLE;

export const SWITCH: Record<SwitchPosition, CopterMode> = {
  stabilized: 'Stabilize',
  altitude: 'AltHold',
  position: 'Loiter',
  brake: 'Brake',
  agent: 'Guided',
  mission: 'Auto',
  return: 'RTL',
  land: 'Land',
};

export function modeNumbered(number: number): CopterMode | undefined {
  return (Object.keys(MODES) as CopterMode[]).find((mode) => MODES[mode].number === number);
}
