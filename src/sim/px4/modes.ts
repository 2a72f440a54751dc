// PX4's navigation states, by the names that ground stations show. Numbers: px4_custom_mode.h.
import type { SwitchPosition } from '../pilot/radio.js';

interface ModeTraits {
  main: number;
  sub?: number;
  needsPosition?: true;
  needsSticks?: true;
  preventsArming?: true;
  /** Its value in COM_FLTMODE1 to 6. */
  slotValue?: number;
  /** MAV_STANDARD_MODE. */
  standard?: number;
}

const AUTO = 4;

const TABLE = {
  Manual: { main: 1, needsSticks: true, slotValue: 0 },
  Altitude: { main: 2, needsSticks: true, slotValue: 1, standard: 4 },
  Position: { main: 3, needsSticks: true, slotValue: 2, needsPosition: true, standard: 1 },
  Takeoff: { main: AUTO, sub: 2, slotValue: 10, needsPosition: true, standard: 8 },
  Hold: { main: AUTO, sub: 3, slotValue: 4, needsPosition: true },
  Mission: { main: AUTO, sub: 4, slotValue: 3, needsPosition: true, standard: 6 },
  Return: { main: AUTO, sub: 5, slotValue: 5, needsPosition: true, preventsArming: true, standard: 5 },
  Land: { main: AUTO, sub: 6, slotValue: 11, needsPosition: true, preventsArming: true, standard: 7 },
  // A landing without a position. It has no number of its own, and reports as Land.
  Descend: { main: AUTO, sub: 6, preventsArming: true },
  Acro: { main: 5, needsSticks: true, slotValue: 6 },
  Offboard: { main: 6, slotValue: 7 },
  Stabilized: { main: 7, needsSticks: true, slotValue: 8 },
  Termination: { main: 10, preventsArming: true },
} satisfies Record<string, ModeTraits>;

export type Px4Mode = keyof typeof TABLE;
export const MODES: Record<Px4Mode, ModeTraits> = TABLE;

export const SWITCH: Record<SwitchPosition, Px4Mode> = {
  stabilized: 'Stabilized',
  altitude: 'Altitude',
  position: 'Position',
  brake: 'Hold',
  agent: 'Offboard',
  mission: 'Mission',
  return: 'Return',
  land: 'Land',
};

export function customModeOf(mode: Px4Mode): number {
  const { main, sub = 0 } = MODES[mode];
  return (sub << 24) | (main << 16);
}

export function modeInSlot(slotValue: number): Px4Mode | undefined {
  return (Object.keys(MODES) as Px4Mode[]).find((mode) => MODES[mode].slotValue === slotValue);
}

export function modeNumbered(main: number, sub: number): Px4Mode | undefined {
  if (main === AUTO && !(sub > 0)) return 'Mission';
  return (Object.keys(MODES) as Px4Mode[]).find(
    (mode) => mode !== 'Termination' && MODES[mode].main === main && (MODES[mode].sub ?? sub) === sub,
  );
}
