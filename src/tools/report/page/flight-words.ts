// The flight in a few sentences: what the guard did, and how the vehicle was seen to end.
import { coordinates, count, counted, distance, duration, moment } from '../../../wording/figures.js';
import { UNSEEN_S } from '../ending.js';
import type { FlightSummary } from '../summary.js';
import { causeOf } from './intervention-section.js';

/** Longer than the guard takes to notice a silence. */
const UNHEARD_S = 1;

export const timesWords = (times: number): string => ['once', 'twice'][times - 1] ?? `${count(times)} times`;

/** `scope` limits a "never". */
export function interventionWords(flight: FlightSummary, isEnforced: boolean, scope = ''): string {
  const { lowBattery } = flight.flows;
  if (!lowBattery) return faultWords(flight, isEnforced, scope);
  const answer = lowBattery.goesHome ? 'sent the vehicle home' : 'asked for a landing';
  const battery = `At ${moment(lowBattery.timeS, flight.durationS)} the battery was low, and the guard ${answer}.`;
  return `${battery} ${faultWords(flight, isEnforced, ` otherwise${scope}`)}`;
}

function faultWords(flight: FlightSummary, isEnforced: boolean, scope: string): string {
  if (!flight.wasEverArmed) return `The guard never saw the motors running${scope}.`;
  const { count: times, totalS, listed } = flight.interventions;
  const [first] = listed;
  if (!first) return `The guard ${isEnforced ? 'never stepped' : 'would never have stepped'} in${scope}.`;
  const start = moment(first.startS, flight.durationS);
  const did = `The guard ${isEnforced ? 'stepped' : 'would have stepped'} in ${timesWords(times)}`;
  if (times === 1) return `${did}, at ${start}, for ${duration(totalS)}. ${causeOf(first)}.`;
  return `${did}, for ${duration(totalS)} in all. The first was at ${start}. ${causeOf(first)}.`;
}

export const endsUnheard = ({ ending: { lastSeen }, durationS }: FlightSummary): boolean =>
  lastSeen !== undefined && lastSeen.armed && durationS - lastSeen.timeS > UNHEARD_S;

/** With no full stop. */
export const fallWords = ({ ending: { fall } }: FlightSummary): string | undefined =>
  fall && `motors stopped in flight, ${distance(fall.heightM)} up`;

/** By telemetry alone. Empty if the vehicle never flew. */
export function endingWords(flight: FlightSummary): string {
  const { fall, silence } = flight.ending;
  const at = (timeS: number) => moment(timeS, flight.durationS);
  return [
    silence &&
      `From ${at(silence.startS)} nothing was heard of the vehicle for ${duration(silence.lengthS)}.`,
    fall && `At ${at(fall.timeS)} the ${fallWords(flight)}.`,
    lastWords(flight),
  ]
    .filter(Boolean)
    .join(' ');
}

function lastWords(flight: FlightSummary): string {
  const { ground, durationS } = flight;
  const { lastSeen, lastAirborne, downS } = flight.ending;
  if (!lastSeen || !lastAirborne) return '';
  const { lastPlace: place } = ground;
  const doubt = lastAirborne.trusted ? '' : ', which was not trusted';
  const where =
    place && ground.isOnGlobe
      ? ` Its own estimate put it at ${coordinates(place.latitudeDeg, place.longitudeDeg)}${doubt}.`
      : '';
  const when = moment(lastAirborne.timeS, durationS);
  if (downS !== undefined) {
    if (downS - lastAirborne.timeS > UNSEEN_S)
      return `The vehicle was last heard in the air at ${when}, and next heard on the ground at ${moment(downS, durationS)}. Nobody saw how it came down.${where}`;
    if (flight.ending.fall) return where.trim();
    return `The flight ended at ${when}, ${lastSeen.armed ? 'on the ground with the motors still running' : 'and the motors are off'}.${where}`;
  }
  const how = `in the air${lastSeen.height_m === null ? '' : `, ${distance(lastSeen.height_m)} up`}`;
  return endsUnheard(flight)
    ? `The vehicle was last heard at ${when}, ${how}.${where} What it did after that is not known.`
    : `At the end, the vehicle is ${how}.${where}`;
}

export function unconfirmedWords({ flows: { counts } }: FlightSummary): string {
  const { unconfirmedOrders: times } = counts;
  return times === 0
    ? ''
    : `${counted(times, 'order')} of an operator ${times === 1 ? 'was' : 'were'} not confirmed by telemetry, and may have acted.`;
}
