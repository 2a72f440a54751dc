// What a mode or a switch seems to say, but only the next seconds of telemetry can prove.
import type { Radio } from '../vehicle/autopilot.js';
import type { SwitchWatch } from './mode-switch.js';

export interface Deferred {
  /**
   * `handed_back`: a setpoint mode came on the ground with no switch seen to move. An autopilot also applies the
   * position that it finds as it or the transmitter comes on, and that mode shows before the rest of telemetry does.
   * `switch_refused`: the autopilot did not follow a switch, which may yet prove to be a lost receiver's value.
   */
  readonly type: 'handed_back' | 'switch_refused';
  readonly atS: number;
}

interface Shown {
  readonly atS: number;
  readonly startingUp: boolean;
  readonly radioSoundS: number;
}

/** Some periods of the channels' stream, as the guard asks for it while there is no radio. */
const RADIO_SHOWS_S = 1;

export function judgeDeferred(
  { type, atS }: Deferred,
  now: Shown,
  { liveS, move }: SwitchWatch,
  radio: Radio,
): 'proved' | 'disproved' | 'open' {
  if (type === 'handed_back') {
    if (now.startingUp) return 'disproved';
    return now.atS - atS >= RADIO_SHOWS_S ? 'proved' : 'open';
  }
  if (liveS === undefined || move) return 'disproved';
  return now.radioSoundS >= atS + radio.lossShowsAtLatestS ? 'proved' : 'open';
}
