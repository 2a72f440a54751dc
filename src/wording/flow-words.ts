// Actions and orders, in plain words.
import type { LoggedFlow, LoggedOrder } from '../record/entries.js';
import type { Action, Waypoint } from '../schema/action.js';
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

export function placeWords(place: Waypoint): string {
  const { latitude_deg: latitude, longitude_deg: longitude = 0 } = place;
  const offset = offsetWords(place.north_of_home_m, place.east_of_home_m);
  const local = offset === '' ? 'the spot above home' : `${offset} of home`;
  const spot = latitude === undefined ? local : coordinates(latitude, longitude);
  return `${spot}, at a height of ${asked(place.altitude_above_home_m)}`;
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
      return `circle ${placeWords(action)}, ${asked(action.radius_m)} from it`;
    case 'survey':
      return `survey a field from ${asked(action.altitude_above_home_m)}`;
    case 'look':
      return 'point the camera';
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
  return `${deedWords(action)}${speedMps === undefined ? '' : `, at ${asked(speedMps, 'm/s')}`}`;
}

/** What follows the agent's name in a heading. */
export function requestOf({ source, proposal, action }: LoggedFlow): string {
  if (source === 'link') return 'sent commands of its own to the autopilot';
  if (source === 'silence') return `went quiet, so its contract had the guard ${actionWords(action)}`;
  return `asked to ${actionWords(proposal?.knownAction)}`;
}
