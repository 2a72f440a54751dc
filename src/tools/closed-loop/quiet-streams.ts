import { common } from 'node-mavlink';
import { build, FrameWriter } from '../../sim/protocol/codec.js';
import type { SimulatedVehicle } from '../../sim/simulated-vehicle.js';

const BUSY_STREAMS = [
  common.Attitude,
  common.AttitudeQuaternion,
  common.HighresImu,
  common.GlobalPositionInt,
  common.LocalPositionNed,
  common.Odometry,
  common.PositionTargetLocalNed,
  common.VfrHud,
  common.Altitude,
  common.TimeSync,
];

/** Turns off most of PX4's onboard link, and so of a flight's cost. The guard asks for what it needs. */
export function quietPx4Streams(vehicle: SimulatedVehicle): void {
  const writer = new FrameWriter({ systemId: 250, componentId: 25 });
  for (const { MSG_ID } of BUSY_STREAMS) {
    const off = { command: common.MavCmd.SET_MESSAGE_INTERVAL, _param1: MSG_ID, _param2: -1 };
    vehicle.receive(writer.encode(build(common.CommandLong, off)));
  }
  // Drops the acknowledgements.
  vehicle.advanceTo(0);
}
