/* eslint-disable @typescript-eslint/no-deprecated -- Scripts still send these, and autopilots still obey. */
import { common } from 'node-mavlink';

export const {
  MissionItem: FloatMissionItem,
  MissionRequest,
  MissionSetCurrent,
  RequestDataStream,
  SetMode,
} = common;
export type FloatMissionItem = common.MissionItem;
export type MissionRequest = common.MissionRequest;
