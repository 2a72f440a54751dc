import { subtract, type Vector3 } from '../../geometry/vector.js';
import type { GpsFix } from '../physics/gps.js';
import { MOTORS_OFF, type Motors, type Truth } from '../physics/quadrotor.js';
import type { Readings } from '../physics/sensors.js';
import { Controller, type Airframe } from './controller.js';
import { IDLE, type Demand } from './demand.js';
import { Estimator, type EstimatorTuning } from './estimator.js';
import { wantedSinkMps } from './position-control.js';
import { STEP_S } from './step.js';

export interface BoardOptions {
  airframe: Airframe;
  estimator: EstimatorTuning;
  /** Any raw thrust above this counts as flying, even if it is too little to lift off. */
  flyingThrust: number;
  truth: Truth;
  readings: Readings;
}

/** How long the vehicle must press on the ground before it counts as landed. */
const LANDED_AFTER_S = 1;
/** A position target closer overhead than the estimate's noise is no wish to take off. */
const LIFT_OFF_OFFSET_M = 0.3;
const PRESSING_MPS = 0.1;

/** What both autopilots have in common from one boot to the next: estimate, control, arming and landing. */
export class Board {
  readonly estimate: Estimator;
  readonly controller: Controller;
  readonly hoverThrust: number;
  /** The receiver is switched off, as far as the estimator is concerned. */
  ignoresGps = false;
  readonly #flyingThrust: number;
  #steps = 0;
  #readings: Readings;
  #gps: GpsFix | undefined;
  #touchingGround: boolean;
  #pressingS = 0;
  #armedAtS: number | undefined;
  #landedAtS: number | undefined = 0;
  #hasFlown = false;
  #homeNedM: Vector3;
  #demand = IDLE;
  #motors = MOTORS_OFF;

  constructor({ airframe, estimator, flyingThrust, truth, readings }: BoardOptions) {
    this.estimate = new Estimator(estimator, truth);
    this.controller = new Controller(airframe, this.estimate);
    this.hoverThrust = airframe.hoverThrust;
    this.#flyingThrust = flyingThrust;
    this.#readings = readings;
    this.#touchingGround = truth.onGround;
    this.#homeNedM = [truth.positionNedM[0], truth.positionNedM[1], 0];
  }

  /** Since boot. */
  get timeS(): number {
    return this.#steps * STEP_S;
  }

  get readings(): Readings {
    return this.#readings;
  }

  /** The receiver's latest report. */
  get gps(): GpsFix | undefined {
    return this.#gps;
  }

  get armed(): boolean {
    return this.#armedAtS !== undefined;
  }

  get armedForS(): number {
    return this.timeS - (this.#armedAtS ?? this.timeS);
  }

  /** As the autopilot believes: a disarmed vehicle is landed, even while it falls. */
  get landed(): boolean {
    return this.#landedAtS !== undefined;
  }

  /** How long it has stood on the ground with its motors armed. */
  get idleForS(): number {
    return Math.min(this.armedForS, this.timeS - (this.#landedAtS ?? this.timeS));
  }

  /** Since it was armed. */
  get hasFlown(): boolean {
    return this.#hasFlown;
  }

  get homeNedM(): Vector3 {
    return this.#homeNedM;
  }

  get heightAboveHomeM(): number {
    return subtract(this.#homeNedM, this.estimate.positionNedM)[2];
  }

  get demand(): Demand {
    return this.#demand;
  }

  get motors(): Motors {
    return this.#motors;
  }

  arm(): void {
    if (this.armed) return;
    this.#armedAtS = this.timeS;
    this.#hasFlown = false;
    if (this.#touchingGround) this.#homeNedM = this.estimate.positionNedM;
  }

  armInFlight(): void {
    this.arm();
    this.#liftOff();
  }

  disarm(): void {
    this.#armedAtS = undefined;
    this.#landedAtS ??= this.timeS;
  }

  sense(truth: Truth, readings: Readings): void {
    this.#steps += 1;
    this.#readings = readings;
    this.#gps = readings.gps ?? this.#gps;
    this.#touchingGround = truth.onGround;
    this.estimate.step(truth, this.ignoresGps ? { ...readings, gps: undefined } : readings);
  }

  fly(demand: Demand): Motors {
    this.#demand = demand;
    if (this.armed) this.#detectLanding(demand);
    this.#motors = this.controller.step(this.landed ? IDLE : demand);
    return this.#motors;
  }

  #liftOff(): void {
    this.#landedAtS = undefined;
    this.#hasFlown = true;
    this.#pressingS = 0;
  }

  #detectLanding(demand: Demand): void {
    if (!this.landed && !this.#touchingGround) {
      this.#pressingS = 0;
      return;
    }
    const wish = this.#verticalWish(demand);
    if (this.landed) {
      if (wish === 'up') this.#liftOff();
      return;
    }
    this.#pressingS = wish === 'down' ? this.#pressingS + STEP_S : 0;
    if (this.#pressingS >= LANDED_AFTER_S) this.#landedAtS = this.timeS;
  }

  #verticalWish(demand: Demand): 'up' | 'stay' | 'down' {
    const wishOf = (sinkMps: number, deadbandMps = 0) =>
      sinkMps < -deadbandMps ? 'up' : sinkMps > PRESSING_MPS ? 'down' : 'stay';
    switch (demand.kind) {
      case 'idle':
        return 'down';
      case 'attitude':
        if ('thrust' in demand.lift) return demand.lift.thrust > this.#flyingThrust ? 'up' : 'down';
        return wishOf(-demand.lift.climbMps);
      case 'trajectory': {
        const sinkMps = wantedSinkMps(demand, this.estimate);
        if (Number.isNaN(sinkMps)) return wishOf(demand.accelerationNedMps2[2]);
        return wishOf(sinkMps, Number.isFinite(demand.positionNedM[2]) ? LIFT_OFF_OFFSET_M : 0);
      }
    }
  }
}
