// What telemetry last showed, and when. It owes nothing to what the guard has asked for.
import { horizontalLength } from '../../geometry/vector.js';
import type { Observed } from '../../schema/views.js';
import { linkFacts } from '../control/tell.js';
import { describeVehicle, hundredths } from '../flows/situation.js';
import { navigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { groundClearanceM, isBlind, isOnGround, type VehicleState } from '../vehicle/state.js';
import { isFollowed } from './intervention.js';
import type { Fix } from './state.js';

/** Motors that stop lower than this have ended a landing. */
const TOUCHDOWN_M = 2;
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
  if (!isOnGround(vehicle)) {
    const isLow = activityOf(flight) === 'landing' || groundClearanceM(vehicle, nowS) < TOUCHDOWN_M;
    state.status.flight = { endS, stage: isLow ? 'low' : 'aloft' };
  } else if (last?.stage === 'low' || last?.stage === 'aloft') {
    const fell = last.stage === 'aloft' && !vehicle.armed && endS - last.endS < UNSEEN_LANDING_S;
    state.status.flight = { endS, stage: fell ? 'stopped_in_flight' : 'landed' };
  }
}

/** Call each cycle. */
export function watchPlace(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { status } = state;
  if (isBlind(vehicle, nowS)) return;
  watchFlight(flight);
  const { global } = vehicle;
  const here = navigationState(flight);
  // Without a fix the estimate wanders, even that of a vehicle which lies still.
  const isTrusted =
    (state.positionTrusted || state.level === 'known') && (vehicle.hasFix || status.cause === undefined);
  if (!global || !here || !vehicle.wasOnGlobe || (!isTrusted && isOnGround(vehicle))) return;
  const { latitudeDeg, longitudeDeg, atS, altitudeAboveHomeM: heightM } = global;
  const speedMps = horizontalLength(here.velocityNedMps);
  status.fix = { latitudeDeg, longitudeDeg, atS, heightM, speedMps, isTrusted };
  if (isTrusted) status.trustedFix = status.fix;
}

function describePlace({ state: { status }, nowS }: Flight): Observed['place'] {
  const { fix, trustedFix, flight } = status;
  if (!fix) return null;
  const describe = ({ latitudeDeg, longitudeDeg, atS, speedMps }: Fix) => ({
    latitude_deg: latitudeDeg,
    longitude_deg: longitudeDeg,
    age_s: hundredths(nowS - atS),
    speed_mps: hundredths(speedMps),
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
    home: home ? { latitude_deg: home.latitudeDeg, longitude_deg: home.longitudeDeg } : null,
    place: describePlace(flight),
  };
}
