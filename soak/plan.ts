// A flight, drawn from its seed before it is flown, so that moves can be taken out to shrink a failure.
import type { SimulatedVehicleOptions } from '../src/sim/simulated-vehicle.js';
import { type Airspace, drawAirspace, placeAt } from './contracts.js';
import { Dice } from './dice.js';
import { FAMILIES } from './moves/families.js';
import type { Move } from './world.js';

export const FLIGHT_S = 180;
const READY_S = 4;
const GOES_ON_WITHOUT_RADIO = { px4: { COM_RCL_EXCEPT: 7 }, ardupilot: { FS_OPTIONS: 13 } };

export interface Plan {
  seed: number;
  durationS: number;
  vehicle: SimulatedVehicleOptions;
  config: Record<string, unknown>;
  airspace: Airspace;
  /** Each way, while nothing is wrong with the link. */
  linkDelayS: number;
  moves: { atS: number; move: Move; seed: number }[];
}

export interface PlanOptions {
  durationS?: number;
  /** Names of families of moves. */
  without?: readonly string[];
}

export function drawPlan(seed: number, { durationS = FLIGHT_S, without = [] }: PlanOptions = {}): Plan {
  const dice = new Dice(seed);
  const autopilot = seed % 2 === 0 ? 'px4' : 'ardupilot';
  const vehicle: SimulatedVehicleOptions = {
    autopilot,
    seed,
    airborne: dice.pick([0, 6, 10, 20]),
    headingRad: dice.between(-3, 3),
    wind: { meanNedMps: [...placeAt(dice.pick([0, 2, 5]), dice), 0], gustSigmaMps: dice.pick([0, 0.5]) },
    radio: dice.chance(0.65) && { at: dice.pick(['agent', 'position']) },
    parameters: dice.chance(0.6) ? GOES_ON_WITHOUT_RADIO[autopilot] : {},
  };
  const config = {
    agents_without_contract: ['unbound'],
    fallback: dice.pick(['auto', 'auto', 'auto', 'land', 'rtl', 'brake']),
    hold: dice.pick(['level', 'steady']),
    operator_wait_s: dice.pick([5, 30]),
  };
  const airspace = drawAirspace(dice);
  const linkDelayS = dice.pick([0, 0, 0.02, 0.04]);

  // Each flight leaves whole families out. With all of them at once, no flow would last long enough to end.
  const choices = FAMILIES.filter(({ name, share }) => dice.chance(share) && !without.includes(name)).flatMap(
    ({ moves }) => moves,
  );
  const meanGapS = dice.pick([1, 3, 6]);
  const moves = [];
  for (
    let atS = READY_S;
    atS < durationS;
    atS += dice.chance(0.2) ? dice.between(0, 0.3) : dice.between(0, 2 * meanGapS)
  ) {
    moves.push({ atS, move: dice.weighted(choices), seed: dice.below(2 ** 32) });
  }
  return { seed, durationS, vehicle, config, airspace, linkDelayS, moves };
}
