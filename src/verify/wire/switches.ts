// Which of the radio's channels choose a mode, and which mode, by the autopilot's own parameters.
import { type Make, px4Mode } from './autopilots.js';

export type ParameterValues = Partial<Record<string, number>>;

export interface Switch {
  /** From 1. */
  channel: number;
  /** Undefined where the parameters that were read leave it open. */
  positionAt(pulseUs: number): number | undefined;
  modeAt(position: number): number | undefined;
}

export interface Layout {
  /** The flight mode switch, and those that each have one mode of their own. */
  switches: Switch[];
  /** The receiver signals its loss by a pulse under this on that channel. */
  loss?: { channel: number; underUs: number };
  /** Or only SYS_STATUS shows it, this long after the receiver's preset values began. */
  lossShowsAfterMs?: number;
}

const ON = 1;
const oneMode = (mode: number) => (position: number) => (position === ON ? mode : undefined);

/** RC_Channel::read_6pos_switch and AUX_SWITCH_PWM_TRIGGER_HIGH. */
const [COPTER_BANDS_US, COPTER_HIGH_US] = [[1231, 1361, 1491, 1621, 1750], 1800];
/** RCn_OPTION to Mode::Number, from RC_Channel_Copter::do_aux_function. */
// prettier-ignore
const COPTER_OPTIONS: Partial<Record<number, number>> = {
  2: 14, 4: 6, 16: 3, 17: 15, 18: 9, 33: 17, 37: 18, 42: 21, 52: 1, 55: 4, 56: 5, 57: 23, 60: 24,
  68: 0, 69: 16, 70: 2, 71: 22, 72: 7, 73: 11, 99: 27, 151: 28,
};

function copterLayout(parameters: ParameterValues): Layout | undefined {
  const { FLTMODE_CH: channel, RCMAP_THROTTLE: throttle = 3, FS_THR_VALUE: underUs = 975 } = parameters;
  if (channel === undefined) return undefined;
  const switches: Switch[] = [
    {
      channel,
      positionAt: (pulseUs) => COPTER_BANDS_US.filter((edgeUs) => pulseUs >= edgeUs).length,
      modeAt: (position) => parameters[`FLTMODE${position + 1}`],
    },
  ];
  for (let each = 1; each <= 16; each++) {
    const mode = COPTER_OPTIONS[parameters[`RC${each}_OPTION`] ?? 0];
    const positionAt = (pulseUs: number) => Number(pulseUs > COPTER_HIGH_US);
    if (mode !== undefined) switches.push({ channel: each, positionAt, modeAt: oneMode(mode) });
  }
  return { switches, loss: { channel: throttle, underUs } };
}

/** COM_FLTMODEn, from ManualControl::navStateFromParam. */
// prettier-ignore
const PX4_SLOT_MODES = [
  px4Mode(1), px4Mode(2), px4Mode(3), px4Mode(4, 4), px4Mode(4, 3), px4Mode(4, 5), px4Mode(5), px4Mode(6),
  px4Mode(7), px4Mode(3, 2), px4Mode(4, 2), px4Mode(4, 6), px4Mode(4, 8), px4Mode(4, 9), px4Mode(3, 1),
];
const PX4_OWN_SWITCHES = { RETURN: px4Mode(4, 5), LOITER: px4Mode(4, 3), OFFB: px4Mode(6) };
/** The channel's trim and dead zone move each edge, and the guard reads neither. */
const PX4_MARGIN = 0.06;
/** COM_RC_LOSS_T (0.5 s), which ManualControl tests every 0.2 s and the commander reads every 0.1 s. */
const PX4_LOSS_SHOWS_MS = 800;

/** RCUpdate::UpdateManualSwitches, for a value from -1 to 1. A switch's threshold is taken at its default. */
const px4Slot = (value: number) => Math.min(5, Math.floor(((value + 1.05) * 6 + 1 / 6) / 2.1 + 1 / 6));
const px4OnOff = (value: number) => Number(value > 0.5);

function px4Layout(parameters: ParameterValues): Layout | undefined {
  const { RC_MAP_FLTMODE: channel } = parameters;
  if (channel === undefined) return undefined;
  const reading = (of: number, positionOf: (value: number) => number) => (pulseUs: number) => {
    const [min = NaN, max = NaN, sign = NaN] = ['MIN', 'MAX', 'REV'].map(
      (end) => parameters[`RC${of}_${end}`],
    );
    const value = Math.sign(sign) * ((2 * (pulseUs - min)) / (max - min) - 1);
    const [low, high] = [-PX4_MARGIN, PX4_MARGIN].map((by) => positionOf(Math.max(-1, value + by)));
    return low === high && Number.isFinite(value) ? low : undefined;
  };
  const modeAt = (slot: number) => PX4_SLOT_MODES[parameters[`COM_FLTMODE${slot + 1}`] ?? -1];
  const others = Object.entries(PX4_OWN_SWITCHES).map(([name, mode]): Switch => {
    const own = parameters[`RC_MAP_${name}_SW`] ?? 0;
    return { channel: own, positionAt: reading(own, px4OnOff), modeAt: oneMode(mode) };
  });
  return {
    switches: [{ channel, positionAt: reading(channel, px4Slot), modeAt }, ...others],
    lossShowsAfterMs: PX4_LOSS_SHOWS_MS,
  };
}

/** Undefined until the parameter that names the flight mode channel is known. */
export function layoutOf(make: Make, parameters: ParameterValues): Layout | undefined {
  const layout = { ardupilot: copterLayout, px4: px4Layout }[make](parameters);
  return layout && { ...layout, switches: layout.switches.filter(({ channel }) => channel > 0) };
}
