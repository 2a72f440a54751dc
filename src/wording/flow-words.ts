// Actions and orders, in plain words.
import type { LoggedFlow, LoggedOrder } from '../record/entries.js';
import type { Action, ActionOf, Spot, Waypoint } from '../schema/action.js';
import type { Receipt } from '../schema/flow.js';
import { coordinates, counted, figure } from './figures.js';
import { glossary, plain, sentence } from './words.js';

export const ORDER_STATE_WORDS: Record<LoggedOrder['state'], string> = {
  pending: 'Still pending where the record ends: it may have acted',
  confirmed: 'Confirmed',
  refused: 'Refused',
  not_confirmed: 'Not confirmed: it may have acted',
};

export const orderWords = glossary({
  stop: 'Stop, and lock the agents out',
  land: 'Land',
  resume: 'Let the agents fly again',
  kill: 'Stop the motors',
  suspend: 'Suspend the agent',
});

/** What the guard said of an order, beyond its state. Empty if nothing. */
export function orderDetail({ order, state, message }: Omit<LoggedOrder, 'operator'>): string {
  if (state === 'not_confirmed') return '';
  const isSuspension = state === 'confirmed' && order.command === 'suspend';
  return isSuspension ? `${order.agent_id ?? 'It'} is suspended.` : sentence(plain(message));
}

/** To the millimetre: only arithmetic gives an action more digits. */
const asked = (value: number, unit = 'm') => figure(value, unit, 3);

/** Such as `20 m north and 5 m west`. Empty if it is no way off. */
function offsetWords(northM = 0, eastM = 0, upM = 0): string {
  const part = (lengthM: number, ahead: string, back: string) =>
    Math.abs(lengthM) < 0.0005 ? [] : [`${asked(Math.abs(lengthM))} ${lengthM > 0 ? ahead : back}`];
  return [...part(northM, 'north', 'south'), ...part(eastM, 'east', 'west'), ...part(upM, 'up', 'down')].join(
    ' and ',
  );
}

function spotWords(spot: Spot, atHome: string): string {
  const { latitude_deg: latitude, longitude_deg: longitude = 0 } = spot;
  if (latitude !== undefined) return coordinates(latitude, longitude);
  const offset = offsetWords(spot.north_of_home_m, spot.east_of_home_m);
  return offset === '' ? atHome : `${offset} of home`;
}

export const placeWords = (place: Waypoint): string =>
  `${spotWords(place, 'the spot above home')}, at a height of ${asked(place.altitude_above_home_m)}`;

const photoWords = (everyM: number | undefined) =>
  everyM === undefined ? '' : `, with a photo every ${asked(everyM)}`;

function orbitWords(orbit: ActionOf<'orbit'>): string {
  const { turns = 1, radius_m: radiusM, altitude_above_home_m: heightM } = orbit;
  const times = turns === 1 ? '' : `, ${turns} times`;
  return `circle ${spotWords(orbit, 'home')} at a radius of ${asked(radiusM)} and a height of ${asked(heightM)}${times}`;
}

function lookWords({ heading_deg: headingDeg, at, gimbal_pitch_deg: pitchDeg }: ActionOf<'look'>): string {
  const height = at?.altitude_above_home_m === undefined ? '' : `, ${asked(at.altitude_above_home_m)} up`;
  const tilt = pitchDeg && `${Math.abs(pitchDeg)}° ${pitchDeg > 0 ? 'up' : 'down'}`;
  return [
    headingDeg !== undefined && `turn to a heading of ${headingDeg}°`,
    at && `look at ${spotWords(at, 'home')}${height}`,
    pitchDeg !== undefined && `point the camera ${tilt || 'level'}`,
  ]
    .filter(Boolean)
    .join(', and ');
}

function heightsWords(places: readonly Waypoint[]): string {
  const heightsM = places.map((place) => place.altitude_above_home_m);
  const [lowM, highM] = [Math.min(...heightsM), Math.max(...heightsM)];
  return lowM === highM
    ? `at a height of ${asked(highM)}`
    : `between ${asked(lowM)} and ${asked(highM)} high`;
}

function deedWords(action: Action): string {
  switch (action.type) {
    case 'takeoff':
      return `take off to ${asked(action.altitude_above_home_m)}`;
    case 'goto':
      return `fly to ${placeWords(action)}`;
    case 'move':
      return `move ${offsetWords(action.north_m, action.east_m, action.up_m) || 'nowhere'}`;
    case 'route':
      return `fly a route of ${counted(action.waypoints.length, 'waypoint')}, ${heightsWords(action.waypoints)}`;
    case 'orbit':
      return orbitWords(action) + photoWords(action.photo_every_m);
    case 'survey':
      return `survey a field at a height of ${asked(action.altitude_above_home_m)}, in lines ${asked(action.line_spacing_m)} apart${photoWords(action.photo_every_m)}`;
    case 'look':
      return lookWords(action);
    case 'photo':
      return 'take a photo';
    case 'release':
      return 'let the other agents fly again';
    case 'stop':
      return 'stop and hover';
    case 'land':
      return 'land';
    case 'rtl':
      return 'return home';
  }
}

/** Follows "asked to". */
export function actionWords(action: Action | null | undefined): string {
  if (!action) return 'do something that this version cannot name';
  const speedMps = 'speed_mps' in action ? action.speed_mps : undefined;
  const speed = speedMps === undefined ? '' : `, at ${asked(speedMps, 'm/s')}`;
  return `${deedWords(action)}${speed}${'resume' in action && action.resume ? ', from where it broke off' : ''}`;
}

/** What follows the agent's name in a heading. */
export function requestOf({
  source,
  proposal,
  action,
}: Pick<LoggedFlow, 'source' | 'proposal' | 'action'>): string {
  if (source === 'link') return 'sent commands of its own to the autopilot';
  if (source === 'silence') return `went quiet, so its contract had the guard ${actionWords(action)}`;
  if (source === 'battery') return `had a low battery, so the guard set out to ${actionWords(action)}`;
  if (source === 'link_return') return 'sent a Return, which the guard took on to keep it inside the limits';
  return `asked to ${actionWords(proposal?.knownAction)}`;
}

/** What the camera and the gimbal reported, in sentences. Empty if the flow used neither. */
export function cameraWords(receipt: Receipt): string {
  const { photos, photos_missed: missed = 0, heading_deg: headingDeg, gimbal_pitch_deg: pitchDeg } = receipt;
  return [
    photos &&
      `The camera reported ${counted(photos.length, 'photo')}${missed > 0 ? `, and missed ${missed}` : ''}.`,
    typeof headingDeg === 'number' && `It faced ${Math.round(headingDeg)}°.`,
    typeof pitchDeg === 'number' && `The gimbal was at ${Math.round(pitchDeg)}°.`,
  ]
    .filter(Boolean)
    .join(' ');
}
