import { SURVEY } from '../contracts.js';
import type { Moves } from '../world.js';
import { mavlinkMoves } from './mavlink.js';
import { ORDERS, RECOVERY, REGISTRY } from './people.js';
import { PILOT, RADIO_LOSS } from './pilot.js';
import { PROPOSALS } from './proposals.js';
import { LINK_TROUBLE, RESTARTS, SENSOR_FAULTS } from './trouble.js';

const rarer = (moves: Moves): Moves => moves.map(([weight, move]) => [weight / 5, move]);

/** `share` is of the flights that have the family. */
export const FAMILIES: readonly { name: string; share: number; moves: Moves }[] = [
  { name: 'recovery', share: 1, moves: RECOVERY },
  { name: 'proposals', share: 0.8, moves: PROPOSALS },
  { name: 'raw', share: 0.5, moves: mavlinkMoves(SURVEY) },
  { name: 'unbound', share: 0.1, moves: rarer(mavlinkMoves('unbound')) },
  { name: 'station', share: 0.15, moves: rarer(mavlinkMoves('operator')) },
  { name: 'pilot', share: 0.35, moves: PILOT },
  { name: 'radio', share: 0.2, moves: RADIO_LOSS },
  { name: 'orders', share: 0.3, moves: ORDERS },
  { name: 'registry', share: 0.3, moves: REGISTRY },
  { name: 'sensors', share: 0.35, moves: SENSOR_FAULTS },
  { name: 'link', share: 0.3, moves: LINK_TROUBLE },
  { name: 'restarts', share: 0.3, moves: RESTARTS },
];
