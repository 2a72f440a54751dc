// The parameter and mission protocols. Nothing here retries, so a frame that the guard loses shows.
import { common } from 'node-mavlink';
import type { Vector3 } from '../../src/geometry/vector.js';
import { poll } from '../flight/clock.js';
import { build, waypoint } from './messages.js';
import type { Peer } from './peer.js';

const DOWNLOAD_TIMEOUT_S = 40;

export async function readParameter(peer: Peer, paramId: string): Promise<number> {
  const request = build(common.ParamRequestRead, { paramId, paramIndex: -1 });
  const answer = await peer.ask(request, common.ParamValue, (value) => value.paramId === paramId);
  if (!answer) throw new Error(`the autopilot did not report ${paramId}`);
  return answer.paramValue;
}

export async function downloadParameters(peer: Peer): Promise<{ received: number; listed: number }> {
  const indexes = new Set<number>();
  let listed = Infinity;
  const stop = peer.on(common.ParamValue, ({ paramIndex, paramCount }) => {
    if (paramIndex >= paramCount) return;
    indexes.add(paramIndex);
    listed = paramCount;
  });
  peer.send(build(common.ParamRequestList));
  await poll(DOWNLOAD_TIMEOUT_S, () => indexes.size >= listed).finally(stop);
  return { received: indexes.size, listed };
}

/** ArduCopter takes item 0 for home, so the first point goes in twice. */
export async function uploadMission(peer: Peer, pointsNedM: readonly Vector3[]): Promise<void> {
  const items = [...pointsNedM.slice(0, 1), ...pointsNedM].map((point, seq) => waypoint(point, seq));
  const serve = ({ seq }: { seq: number }): void => {
    if (items[seq]) peer.send(items[seq]);
  };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- ArduCopter still asks this way
  const stops = [peer.on(common.MissionRequest, serve), peer.on(common.MissionRequestInt, serve)];
  const ack = await peer.ask(build(common.MissionCount, { count: items.length }), common.MissionAck);
  for (const stop of stops) stop();
  if (ack?.type !== common.MavMissionResult.ACCEPTED) {
    throw new Error(`the mission upload got ${ack ? common.MavMissionResult[ack.type] : 'no answer'}`);
  }
}

export async function countMissionItems(peer: Peer): Promise<number> {
  const answer = await peer.ask(build(common.MissionRequestList), common.MissionCount);
  peer.send(build(common.MissionAck, { type: common.MavMissionResult.ACCEPTED }));
  return answer?.count ?? NaN;
}
