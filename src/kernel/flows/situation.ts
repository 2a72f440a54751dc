// The vehicle and the guard at one moment, as people and agents are shown them.
import { headingOf } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Point, Situation } from '../../schema/flow.js';
import { fresh, isOnGround, isPlace } from '../vehicle/state.js';
import { motionBar } from '../gate/motion-bar.js';
import { holderOf } from '../supervisor/view.js';
import { isOnGlobe } from '../limits/boundaries.js';
import { batteryPercent, navigationState } from '../limits/navigation.js';
import { type Flight, flightOf, type Step } from '../step.js';

/** Adding 0 turns -0 into 0. */
export const hundredths = (value: number): number => Math.round(value * 100) / 100 + 0;

const shown = (value = NaN) => (Number.isFinite(value) ? hundredths(value) : null);

export function pointAt([north, east, down]: Vector3): Point {
  return {
    north_of_home_m: hundredths(north),
    east_of_home_m: hundredths(east),
    altitude_above_home_m: hundredths(-down),
  };
}

export function describeVehicle(flight: Flight | undefined, nowS: number): Situation['vehicle'] {
  const here = flight && navigationState(flight);
  const global = fresh(flight?.vehicle.global, nowS);
  const place = global && isPlace(global) ? global : undefined;
  const attitude = fresh(flight?.vehicle.attitude, nowS)?.attitude;
  return {
    latitude_deg: place?.latitudeDeg ?? null,
    longitude_deg: place?.longitudeDeg ?? null,
    north_of_home_m: shown(here?.positionNedM[0]),
    east_of_home_m: shown(here?.positionNedM[1]),
    altitude_above_home_m: shown(here ? -here.positionNedM[2] : global?.altitudeAboveHomeM),
    velocity_north_mps: shown(here?.velocityNedMps[0]),
    velocity_east_mps: shown(here?.velocityNedMps[1]),
    velocity_up_mps: shown(here && -here.velocityNedMps[2]),
    heading_deg: shown(attitude && ((headingOf(attitude) * 180) / Math.PI + 360) % 360),
    battery_percent: shown(flight && batteryPercent(flight)),
    mode: flight ? flight.autopilot.modeName(flight.vehicle.mode) : null,
    armed: flight?.vehicle.armed ?? false,
    airborne: flight !== undefined && !isOnGround(flight.vehicle),
  };
}

export function situationOf(step: Step): Situation {
  const { state } = step;
  const flight = flightOf(step);
  const home = flight && navigationState(flight)?.home;
  return {
    stamp_ns: step.timeNs,
    vehicle: describeVehicle(flight, step.nowS),
    home:
      home && isOnGlobe(home) ? { latitude_deg: home.latitudeDeg, longitude_deg: home.longitudeDeg } : null,
    guard: {
      decision: state.decision,
      reason: motionBar(state) ?? null,
      holder: holderOf(state.supervisor),
      interruptions: state.flowTable.interruptions,
    },
  };
}
