import { minimal } from './dialect.js';

const { MavType } = minimal;

/** Of each multicopter's MAV_TYPE. 0 if the type doesn't say. */
export const ROTORS: ReadonlyMap<number, number> = new Map<number, number>([
  [MavType.TRICOPTER, 3],
  [MavType.QUADROTOR, 4],
  [MavType.HEXAROTOR, 6],
  [MavType.OCTOROTOR, 8],
  [MavType.DECAROTOR, 10],
  [MavType.DODECAROTOR, 12],
  [MavType.GENERIC_MULTIROTOR, 0],
]);
