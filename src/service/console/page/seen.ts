// What telemetry showed, in words. Nothing here knows what the guard has asked for.
import type { MapSpot, Observed } from '../../../schema/views.js';
import { coordinates, distance, duration, figure } from '../../../wording/figures.js';
import { groundSpeedMps } from './places.js';

/** A hover in gusts is slower. */
const HOVER_MPS = 1;
/** With no position a vehicle goes with the wind, which nobody has measured. This is a moderate breeze. */
const ASSUMED_WIND_MPS = 5;
const COMPASS = ['north', 'north-east', 'east', 'south-east', 'south', 'south-west', 'west', 'north-west'];

const bearingWords = (northM: number, eastM: number) =>
  COMPASS.at(Math.round((Math.atan2(eastM, northM) / Math.PI) * 4)) ?? '';

const speedOf = ({ vehicle }: Pick<Observed, 'vehicle'>) =>
  Math.hypot(groundSpeedMps({ vehicle }) ?? NaN, vehicle.velocity_up_mps ?? NaN);

/** A vehicle that does not hear the guard moves by some older command. */
export const isSeenToMove = (observed: Observed | null): boolean =>
  observed?.live === true && observed.hears_guard !== false && speedOf(observed) >= HOVER_MPS / 2;

/** Follows "is" or "was". */
export function activityWords({ activity, vehicle }: Observed): string {
  const motors = vehicle.armed ? 'motors running' : 'motors off';
  const speedMps = speedOf({ vehicle });
  return {
    on_ground: `on the ground, ${motors}`,
    landed: `${vehicle.armed ? 'on the ground' : 'landed'}, ${motors}`,
    stopped_in_flight: 'down or falling, motors off',
    taking_off: 'taking off',
    flying: Number.isNaN(speedMps) ? 'in the air' : speedMps < HOVER_MPS ? 'hovering' : 'flying',
    returning: 'returning home',
    landing: 'landing',
  }[activity];
}

/** Such as `flying north at 5 m/s, 9.7 m up, in Guided mode`. */
export function lastSeenWords(observed: Observed): string {
  const { vehicle } = observed;
  const {
    airborne,
    altitude_above_home_m: heightM,
    velocity_north_mps: north,
    velocity_east_mps: east,
  } = vehicle;
  const speedMps = groundSpeedMps(observed) ?? 0;
  const way =
    speedMps >= HOVER_MPS ? ` ${bearingWords(north ?? 0, east ?? 0)} at ${figure(speedMps, 'm/s')}` : '';
  const aloft = heightM === null ? way : `${way}, ${figure(heightM, 'm')} up`;
  return `${activityWords(observed)}${airborne ? aloft : ''}, in ${vehicle.mode ?? 'an unknown'} mode`;
}

/** How far it may be from its last trusted place. */
export function driftM({
  flown_s: flownS,
  speed_mps: speedMps,
}: {
  flown_s: number;
  speed_mps: number;
}): number {
  return flownS * Math.max(speedMps, ASSUMED_WIND_MPS);
}

/** Where the vehicle is and how sure that is, as headings with their text. */
export function whereabouts({ place, vehicle }: Observed, isLive: boolean): [string, string][] {
  if (!place) return [['Position', 'None that can be trusted yet.']];
  const spot = (fix: MapSpot) => {
    const {
      latitude_deg: latitude,
      longitude_deg: longitude,
      north_of_home_m: northM,
      east_of_home_m: eastM,
    } = fix;
    const [farM, home] = [Math.hypot(northM, eastM), latitude === null ? 'the origin' : 'home'];
    const fromHome = farM < 1 ? `at ${home}` : `${distance(farM)} ${bearingWords(northM, eastM)} of ${home}`;
    return latitude === null || longitude === null
      ? `Indoors, ${fromHome}.`
      : `${coordinates(latitude, longitude)}, ${fromHome}.`;
  };
  if (place.trusted) {
    if (isLive) return [['Position', `${spot(place)} It is trusted.`]];
    return [
      vehicle.airborne
        ? ['Search from', `${spot(place)} It may have flown on.`]
        : ['Last position', spot(place)],
    ];
  }
  const estimate: [string, string] = ['Its own estimate, not trusted', spot(place)];
  const { last_trusted: last } = place;
  if (!last) return [estimate];
  const doubt = `It flew on for ${duration(last.flown_s)} with no trusted position. A breeze can carry it ${distance(driftM(last))} in that time.`;
  return [['Not sure where. Search from', `${spot(last)} ${doubt}`], estimate];
}
