import type { SensorFaults } from './physics/sensors.js';
import type { SimulatedVehicle } from './simulated-vehicle.js';

interface Fault {
  sensors: SensorFaults;
  lastsS: number;
  description: string;
}

const SCENARIOS = {
  nominal: undefined,
  'gps-loss': {
    sensors: { gps: { kind: 'loss' } },
    lastsS: Infinity,
    description: 'GPS loses its fix, for good',
  },
  'gps-jump': {
    sensors: { gps: { kind: 'jump', offsetNedM: [0, 25, 0] } },
    lastsS: Infinity,
    description: 'the GPS position jumps 25 m east, and stays there',
  },
  'gps-dropout': {
    sensors: { gps: { kind: 'loss' } },
    lastsS: 2,
    description: 'GPS loses its fix for 2 s',
  },
} satisfies Record<string, Fault | undefined>;

export type ScenarioName = keyof typeof SCENARIOS;
export const SCENARIO_NAMES = Object.keys(SCENARIOS) as ScenarioName[];

export interface FaultEvent {
  kind: 'began' | 'ended';
  description: string;
}

/** Injects a scenario's fault once, a fixed time after the vehicle first leaves the ground. */
export class Scenario {
  readonly #vehicle: SimulatedVehicle;
  readonly #fault: Fault | undefined;
  readonly #delayS: number;
  #beginsAtS: number | undefined;
  #stage: 'waiting' | FaultEvent['kind'] = 'waiting';

  constructor(name: ScenarioName, vehicle: SimulatedVehicle, delayS: number) {
    this.#vehicle = vehicle;
    this.#fault = SCENARIOS[name];
    this.#delayS = delayS;
  }

  /** Call it whenever the vehicle has advanced. */
  step(): FaultEvent | undefined {
    const { timeS, onGround } = this.#vehicle.truth;
    if (!onGround) this.#beginsAtS ??= timeS + this.#delayS;
    if (!this.#fault || this.#beginsAtS === undefined) return undefined;
    if (this.#stage === 'waiting' && timeS >= this.#beginsAtS) {
      this.#stage = 'began';
      this.#vehicle.inject(this.#fault.sensors);
      return { kind: 'began', description: this.#fault.description };
    }
    if (this.#stage === 'began' && timeS >= this.#beginsAtS + this.#fault.lastsS) {
      this.#stage = 'ended';
      this.#vehicle.clearFaults();
      return { kind: 'ended', description: 'the fault is over' };
    }
    return undefined;
  }
}
