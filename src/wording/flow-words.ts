// Actions and the reasons of flows, in plain words.
import type { LoggedFlow, LoggedOrder } from '../record/entries.js';
import type { Action, Waypoint } from '../schema/action.js';
import type { ReasonCode } from '../schema/flow.js';
import { counted, distance } from './figures.js';
import { glossary } from './words.js';

export const reasonWords = glossary({
  action_not_allowed: 'Its contract does not allow this',
  prohibited_zone: 'The path crosses a prohibited zone',
  mission_hash_mismatch: 'The agent was working to another mission than its own',
  expired: 'The request had gone out of date',
  agent_suspended: 'The agent was suspended',
  guard_not_proceeding: 'The guard was letting no agent fly',
  retries_exhausted: 'The same request had been refused three times',
  escalation_budget_spent: 'It needed an operator, and the agent had asked for one too often',
  state_changed: 'Things had changed since the operator was asked',
  vehicle_busy: 'Another agent had the vehicle',
  not_flyable: 'The vehicle could not do this',
  limit_exceeded: 'It goes beyond a limit of the contract',
  low_confidence: 'The agent was not sure enough',
  execution_failed: 'The autopilot did not carry it out',
  role_escalates: 'This agent may only advise',
  operator_abort: 'An operator stopped it',
  escalation_expired: 'No operator answered in time',
  guard_intervened: 'The guard or a person took the vehicle',
  superseded: 'A newer request took its place',
  guard_restarted: 'The guard restarted',
} satisfies Record<ReasonCode, string>);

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

/** Such as `20 m north and 5 m west`. Empty if it is no way off. */
function offsetWords(northM = 0, eastM = 0, upM = 0): string {
  const part = (lengthM: number, ahead: string, back: string) =>
    Math.abs(lengthM) < 0.05 ? [] : [`${distance(Math.abs(lengthM))} ${lengthM > 0 ? ahead : back}`];
  return [...part(northM, 'north', 'south'), ...part(eastM, 'east', 'west'), ...part(upM, 'up', 'down')].join(
    ' and ',
  );
}

export function placeWords(place: Waypoint): string {
  const { latitude_deg: latitude, longitude_deg: longitude = 0 } = place;
  const offset = offsetWords(place.north_of_home_m, place.east_of_home_m);
  const local = offset === '' ? 'the spot above home' : `${offset} of home`;
  const spot = latitude === undefined ? local : `${latitude.toFixed(5)}°, ${longitude.toFixed(5)}°`;
  return `${spot}, at a height of ${distance(place.altitude_above_home_m)}`;
}

function deedWords(action: Action): string {
  switch (action.type) {
    case 'takeoff':
      return `take off to ${distance(action.altitude_above_home_m)}`;
    case 'goto':
      return `fly to ${placeWords(action)}`;
    case 'move':
      return `move ${offsetWords(action.north_m, action.east_m, action.up_m) || 'nowhere'}`;
    case 'route':
      return `fly a route of ${counted(action.waypoints.length, 'waypoint')}`;
    case 'stop':
    case 'land':
      return action.type;
    case 'rtl':
      return 'return home';
  }
}

/** Follows "asked to". */
export function actionWords(action: Action | null | undefined): string {
  if (!action) return 'do something that this version cannot name';
  const speedMps = 'speed_mps' in action ? action.speed_mps : undefined;
  return `${deedWords(action)}${speedMps === undefined ? '' : `, at ${Number(speedMps.toFixed(1))}\u00A0m/s`}`;
}

/** What follows the agent's name in a heading. */
export function requestOf({ source, proposal, action }: LoggedFlow): string {
  if (source === 'link') return 'sent commands of its own to the autopilot';
  if (source === 'silence') return `went quiet, so its contract had the guard ${actionWords(action)}`;
  return `asked to ${actionWords(proposal?.knownAction)}`;
}
