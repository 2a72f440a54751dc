// What telemetry last showed, and when. It owes nothing to what the guard has asked for.
import { offsetNedM } from '../../geometry/place.js';
import { add, horizontalLength, ZERO } from '../../geometry/vector.js';
import type { MapSpot, Observed } from '../../schema/views.js';
import { linkFacts } from '../control/tell.js';
import { hasLeaptSince } from '../detection/fix-steps.js';
import { describeVehicle, hundredths } from '../flows/situation.js';
import { type Home, isOnGlobe } from '../limits/boundaries.js';
import { navigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { climbMps, groundClearanceM, isBlind, isOnGround, type VehicleState } from '../vehicle/state.js';
import { isFollowed } from './intervention.js';
import type { Fix } from './state.js';

/** Motors that stop lower than this have ended a landing. */
const TOUCHDOWN_M = 2;
/** A landing that sinks slower than this stands on something, whatever height it reports. */
const RESTING_MPS = 0.25;
/** In a longer silence it may have landed. */
const UNSEEN_LANDING_S = 2;
/** A lossy link misses a few answers in a row. */
const DEAF_AFTER_S = 1.5;

function activityOf(flight: Flight): Observed['activity'] {
  const { state, vehicle, autopilot } = flight;
  if (isOnGround(vehicle)) {
    const stage = state.status.flight?.stage ?? 'on_ground';
    return stage === 'low' || stage === 'aloft' ? 'landed' : stage;
  }
  const kind = autopilot.modeKind(vehicle.mode);
  const descends = state.decision === 'engage_land' && isFollowed(flight);
  if (kind === 'land' || vehicle.landed?.state === 'landing' || descends) return 'landing';
  if (kind === 'return') return 'returning';
  return vehicle.landed?.state === 'taking_off' ? 'taking_off' : 'flying';
}

const lastHeardS = ({ modeS, clockRuns, clock }: VehicleState) =>
  clockRuns ? Math.max(clock.newestS, modeS) : modeS;

function watchFlight(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const last = state.status.flight;
  const endS = lastHeardS(vehicle);
  // A killed PX4 reports the ground before it reports being disarmed.
  const isKilled = state.decision === 'engage_kill' && !flight.config.monitor;
  if (!isOnGround(vehicle)) {
    const rests = activityOf(flight) === 'landing' && Math.abs(climbMps(vehicle, nowS)) < RESTING_MPS;
    const isLow = rests || groundClearanceM(vehicle, nowS) < TOUCHDOWN_M;
    state.status.flight = { endS, stage: isLow && !(isKilled && last?.stage === 'aloft') ? 'low' : 'aloft' };
  } else if (last?.stage === 'low' || last?.stage === 'aloft') {
    const fell =
      last.stage === 'aloft' && (isKilled || !vehicle.armed) && endS - last.endS < UNSEEN_LANDING_S;
    state.status.flight = { endS, stage: fell ? 'stopped_in_flight' : 'landed' };
  }
}

/** As it was reported: carrying it forward would move a vehicle that is no longer heard. */
function reportedPlace({ vehicle }: Flight, home: Home): Pick<Fix, 'place' | 'nedM' | 'atS'> | undefined {
  const { global, position } = vehicle;
  if (!isOnGlobe(home))
    return (
      position && {
        place: undefined,
        nedM: add(position.positionNedM, home.originNedM ?? ZERO),
        atS: position.atS,
      }
    );
  if (!global) return undefined;
  const { latitudeDeg, longitudeDeg, altitudeAboveHomeM, atS } = global;
  return {
    place: { latitudeDeg, longitudeDeg },
    nedM: add(offsetNedM(home, global), [0, 0, -altitudeAboveHomeM]),
    atS,
  };
}

/** Call each cycle. */
export function watchPlace(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { status } = state;
  if (isBlind(vehicle, nowS)) return;
  watchFlight(flight);
  if (isOnGround(vehicle)) status.groundedS = nowS;
  else status.hasJumped = hasLeaptSince(state.detector.fixSteps, status.groundedS);
  const here = navigationState(flight);
  const reported = here && reportedPlace(flight, here.home);
  // Without a fix the estimate wanders, even that of a vehicle which lies still.
  const isTrusted =
    !status.hasJumped &&
    (state.positionTrusted || state.level === 'known') &&
    (vehicle.hasFix || status.cause === undefined);
  if (!reported || (!isTrusted && isOnGround(vehicle))) return;
  status.fix = { ...reported, speedMps: horizontalLength(here.velocityNedMps), isTrusted };
  if (isTrusted) status.trustedFix = status.fix;
}

export const spotOf = ({ place, nedM: [northM, eastM] }: Fix): MapSpot => ({
  latitude_deg: place?.latitudeDeg ?? null,
  longitude_deg: place?.longitudeDeg ?? null,
  north_of_home_m: hundredths(northM),
  east_of_home_m: hundredths(eastM),
});

function describePlace({ state: { status }, nowS }: Flight): Observed['place'] {
  const { fix, trustedFix, flight } = status;
  if (!fix) return null;
  const describe = (each: Fix) => ({
    ...spotOf(each),
    age_s: hundredths(nowS - each.atS),
    speed_mps: hundredths(each.speedMps),
  });
  const flownS = Math.max(0, (flight?.endS ?? -Infinity) - (trustedFix?.atS ?? Infinity));
  // An estimate that has stopped coming is as doubtful as one that is not trusted.
  const isTrusted = fix.isTrusted && flownS < 1;
  return {
    ...describe(fix),
    trusted: isTrusted,
    last_trusted: isTrusted || !trustedFix ? null : { ...describe(trustedFix), flown_s: hundredths(flownS) },
  };
}

/** Null until a heartbeat has been heard. */
export function observedOf(flight: Flight): Observed | null {
  const { vehicle, nowS } = flight;
  const { modeS, clock, home } = vehicle;
  if (modeS === -Infinity) return null;
  const { blind, uplinkIsLive } = linkFacts(flight);
  const heardS = blind ? lastHeardS(vehicle) : nowS;
  return {
    live: !blind,
    age_s: hundredths(Math.max(0, nowS - heardS)),
    // Of an autopilot that answers no probe, silence says nothing.
    hears_guard:
      blind || clock.echoes.length === 0 ? null : uplinkIsLive || nowS - clock.answeredS < DEAF_AFTER_S,
    activity: activityOf(flight),
    vehicle: describeVehicle({ ...flight, nowS: heardS }, heardS),
    home:
      home && vehicle.wasOnGlobe
        ? { latitude_deg: home.latitudeDeg, longitude_deg: home.longitudeDeg }
        : null,
    place: describePlace(flight),
  };
}
