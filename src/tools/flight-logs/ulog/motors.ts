import type { Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';

const OUTPUTS = [0, 1, 2, 3, 4, 5, 6, 7];
/** Every multicopter but a tricopter has at least these, and a tricopter's servo moves as much. */
const FIRST_MOTORS = 4;
const PWM_RANGE_US = { min: 800, max: 2200 };
const DSHOT_MAX = 1999;
const DRONECAN_MAX = 8191;

/** Motor commands as pulse widths, whatever really drove the motors. An unused output is 0. */
export class Motors {
  /** 0 if the airframe's type doesn't say. */
  rotors = 0;
  readonly #lastOutputs = new Map<number, number[]>();
  /** The output driver that has the motors, and the value of full throttle there unless it is PWM. */
  #driver: { instance: number; fullScale: number | undefined } | undefined;

  /** From PX4 1.13 on: each motor's share of full thrust. */
  fromControls(row: Row): Sample[] {
    const controls = OUTPUTS.map((index) => row.get(`control[${index}]`));
    return [
      { type: 'motors', outputsUs: controls.map((share) => (Number.isNaN(share) ? 0 : 1000 + 1000 * share)) },
    ];
  }

  /** Older logs don't say which driver has the motors. It is the one whose first outputs all move in flight. */
  fromOutputs(row: Row, instance: number, isAirborne: boolean): Sample[] {
    const outputs = OUTPUTS.map((index) => row.get(`output[${index}]`) || 0);
    if (!this.#driver && isAirborne) {
      const [motors, last] = [outputs.slice(0, FIRST_MOTORS), this.#lastOutputs.get(instance)];
      this.#lastOutputs.set(instance, motors);
      if (last?.every((before, index) => before !== motors[index])) {
        this.#driver = { instance, fullScale: fullScaleOf(motors) };
      }
    }
    if (this.#driver?.instance !== instance) return [];
    const { fullScale } = this.#driver;
    const toUs = (value: number) => (fullScale && value > 0 ? 1000 + (1000 * value) / fullScale : value);
    return [
      { type: 'motors', outputsUs: outputs.map((value, index) => (index < this.rotors ? toUs(value) : 0)) },
    ];
  }
}

function fullScaleOf(motors: number[]): number | undefined {
  if (Math.max(...motors) > PWM_RANGE_US.max) return DRONECAN_MAX;
  return Math.min(...motors) < PWM_RANGE_US.min ? DSHOT_MAX : undefined;
}
