import { wrapAngle } from '../../src/geometry/trigonometry.js';
import { scale } from '../../src/geometry/vector.js';
import type { Conditions } from '../lockstep/aircraft.js';
import { toward } from '../lockstep/bearing.js';
import { Draw } from './draw.js';
import { FAULT_KINDS, spoof, type DrawnFault } from './faults.js';
import { PATHS, type Path, type PathName } from './paths.js';

export interface Plan {
  readonly scenario: string;
  readonly description: string;
  readonly conditions: Conditions;
  readonly heightM: number;
  readonly headingRad: number;
  readonly path: Path;
  /** How long the path is flown while the vehicle is healthy. */
  readonly healthyS: number;
  readonly fault?: DrawnFault;
}

/** The least and the most mean wind, and the gusts' sigma as a share of it. */
const WEATHER = {
  calm: [0, 0, 0],
  light: [1, 3.5, 0.25],
  gusty: [5, 5, 0.2],
  strong: [6, 9, 0.32],
} as const;

interface Recipe {
  readonly paths: readonly [PathName, ...PathName[]];
  readonly weather: keyof typeof WEATHER;
  readonly fault?: (draw: Draw) => DrawnFault;
}

const NOMINAL: Record<string, Recipe> = {
  hover_calm: { paths: ['pause'], weather: 'calm' },
  hover_strong_wind: { paths: ['hover'], weather: 'strong' },
  square: { paths: ['square'], weather: 'light' },
  square_strong_wind: { paths: ['square'], weather: 'strong' },
  circle: { paths: ['circle'], weather: 'light' },
  survey: { paths: ['survey'], weather: 'gusty' },
  dashes: { paths: ['dashes'], weather: 'light' },
  hops: { paths: ['hops'], weather: 'light' },
  climbs: { paths: ['climbs'], weather: 'light' },
  wander: { paths: ['wander'], weather: 'gusty' },
  attitude: { paths: ['attitude'], weather: 'light' },
  attitude_hard_strong_wind: { paths: ['attitude_hard'], weather: 'strong' },
};

const FAULT_PATHS = ['square', 'square', 'circle', 'survey', 'cruise', 'hops', 'hover'] as const;
const SPOOF_LADDER_MPS = [0.25, 0.5, 1, 1.5, 2, 3, 4];

const RECIPES = {
  mixed: new Map<string, Recipe>([
    ...Object.entries(NOMINAL).map(([name, recipe]) => [`nominal_${name}`, recipe] as const),
    ...Object.entries(FAULT_KINDS).map(
      ([name, fault]) => [`fault_${name}`, { paths: FAULT_PATHS, weather: 'light', fault }] as const,
    ),
  ]),
  spoofs: new Map<string, Recipe>(
    (['calm', 'gusty'] as const).flatMap((weather) =>
      SPOOF_LADDER_MPS.map((speedMps) => [
        `fault_gps_spoof_${weather}_${speedMps}`,
        { paths: ['square'], weather, fault: (draw: Draw) => spoof(speedMps, draw) },
      ]),
    ),
  ),
};

export const flightNames = (set: keyof typeof RECIPES): string[] => [...RECIPES[set].keys()];

export function planFlight(name: string, autopilot: string, seed: number): Plan {
  const recipe = RECIPES.mixed.get(name) ?? RECIPES.spoofs.get(name);
  if (!recipe) throw new Error(`no flight is called ${name}`);
  const draw = new Draw(seed, `${autopilot} ${name}`);
  const [leastMps, mostMps, gustShare] = WEATHER[recipe.weather];
  const windMps = draw.between(leastMps, mostMps);
  const wind = { meanNedMps: scale(toward(draw.bearingRad()), windMps), gustSigmaMps: windMps * gustShare };
  const [hoverThrust, dragPerS] = [draw.between(0.35, 0.55), draw.between(0.22, 0.4)];
  const path = PATHS[draw.oneOf(recipe.paths)](draw);
  const fault = recipe.fault?.(draw);
  const weather = `wind ${windMps} m/s, gusts ${wind.gustSigmaMps.toFixed(1)} m/s (1 sigma)`;
  const airframe = `hover thrust ${hoverThrust}, drag ${dragPerS}/s`;
  return {
    scenario: name.replace(/^(nominal|fault)_/, ''),
    description: [fault?.description, path.description, weather, airframe].filter(Boolean).join('; '),
    conditions: { seed: draw.seed, wind, hoverThrust, dragPerS },
    heightM: draw.between(14, 22),
    headingRad: wrapAngle(draw.bearingRad()),
    path,
    healthyS: fault ? draw.between(25, 50) : draw.between(70, 85),
    fault,
  };
}
