// The frames in which MAVLink names a place or a direction, turned into the local NED frame.
import { common } from 'node-mavlink';
import { levelAt, rotate } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';
import { HOME, toNed } from '../physics/geodesy.js';
import type { Board } from './board.js';

const { MavFrame } = common;

/** Undefined for a frame that is not global. The ground is flat, so terrain is at the height of home. */
export function placeOf(
  board: Board,
  frame: common.MavFrame,
  latitudeDeg: number,
  longitudeDeg: number,
  altitudeM: number,
): Vector3 | undefined {
  switch (frame) {
    case MavFrame.GLOBAL:
    case MavFrame.GLOBAL_INT:
      return toNed({ latitudeDeg, longitudeDeg, altitudeMslM: altitudeM });
    case MavFrame.GLOBAL_RELATIVE_ALT:
    case MavFrame.GLOBAL_RELATIVE_ALT_INT:
    case MavFrame.GLOBAL_TERRAIN_ALT:
    case MavFrame.GLOBAL_TERRAIN_ALT_INT: {
      const altitudeMslM = HOME.altitudeMslM - board.homeNedM[2] + altitudeM;
      return toNed({ latitudeDeg, longitudeDeg, altitudeMslM });
    }
    default:
      return undefined;
  }
}

/** Forward, right and down, in a frame that turns with the heading but stays level. */
export function fromHeading(board: Board, [forward, right, down]: Vector3): Vector3 {
  const [north, east] = rotate(levelAt(board.estimate.headingRad), [forward, right, 0]);
  return [north, east, down];
}
