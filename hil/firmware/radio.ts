export type SwitchPosition = 'position' | 'altitude' | 'guided' | 'brake';

/** The first four of the mode switch's six slots, on both autopilots. */
const SWITCH_US: Record<SwitchPosition, number> = {
  position: 1100,
  altitude: 1250,
  guided: 1400,
  brake: 1560,
};

export const STICK_US = { low: 1000, centre: 1500, high: 2000 };

/** As ArduCopter's SIM_RC_FAIL 2: the throttle below its range, and the rest centred, which is the slot `brake`. */
export const RECEIVER_FAILSAFE_US = [1500, 1500, 950, 1500, 1500, 1500, 1500, 1500];

/** The pilot's transmitter. */
export class Radio {
  throttleUs: number;
  yawUs = STICK_US.centre;
  mode: SwitchPosition;

  constructor(mode: SwitchPosition, throttleUs: number) {
    this.mode = mode;
    this.throttleUs = throttleUs;
  }

  /** Roll, pitch, throttle, yaw, the mode switch, and three unused. */
  get channelsUs(): number[] {
    const { centre, low } = STICK_US;
    return [centre, centre, this.throttleUs, this.yawUs, SWITCH_US[this.mode], low, low, low];
  }
}
