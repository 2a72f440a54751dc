import { minimal } from '../../../kernel/mavlink/dialect.js';
import { ROTORS } from '../../../kernel/mavlink/rotors.js';
import type { Emit } from '../entry.js';
import type { DataflashRow } from './layout.js';

const { MavType } = minimal;

/** What ArduPilot says of itself as a log opens: its firmware's name, then its frame. */
const BANNERS: [RegExp, number][] = [
  [/^(ArduPlane|APM:Plane) V/, MavType.FIXED_WING],
  [/^(ArduRover|APM:Rover) V/, MavType.GROUND_ROVER],
  [/^ArduSub V/, MavType.SUBMARINE],
  [/^Frame: QUAD/, MavType.QUADROTOR],
  [/^Frame: (HEXA|Y6)/, MavType.HEXAROTOR],
  [/^Frame: OCTA/, MavType.OCTOROTOR],
  [/^Frame: DECA/, MavType.DECAROTOR],
  [/^Frame: DODECA/, MavType.DODECAROTOR],
  [/^Frame: TRI/, MavType.TRICOPTER],
  [/^Frame: HELI/, MavType.HELICOPTER],
];

/** Works out what flew. Until the log says, it is a multicopter with an unknown number of rotors. */
export class Airframe {
  /** 0 until the log says. */
  rotors = 0;
  readonly #emit: Emit;
  #isCopter = true;

  constructor(emit: Emit) {
    this.#emit = emit;
    this.#tell(MavType.GENERIC_MULTIROTOR);
  }

  take(name: string, row: DataflashRow): void {
    if (name !== 'MSG' || !this.#isCopter) return;
    const text = row.text('Message');
    const mavType = BANNERS.find(([banner]) => banner.test(text))?.[1];
    if (mavType === undefined) return;
    this.#isCopter = text.startsWith('Frame');
    this.#tell(mavType);
  }

  #tell(mavType: number): void {
    this.rotors = ROTORS.get(mavType) ?? 0;
    this.#emit({ type: 'vehicle', autopilot: 'ardupilot', mavType });
  }
}
