// After a restart the guard reads the mission back, since its corners and speeds are part of watching it.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { notify } from '../output/notices.js';
import { sendToAutopilot, targetOf } from '../output/wire.js';
import type { Flight } from '../step.js';
import type { Download } from './memory.js';
import { itemIn, stepOf } from './mission-items.js';
import { MAX_ITEMS } from './mission.js';

const RETRY_S = 0.5;
const MAX_TRIES = 20;
const FLIGHT_PLAN: number = common.MavMissionType.MISSION;

function ask(flight: Flight, download: Download): void {
  const target = targetOf(flight.vehicle);
  if (download.count === undefined) sendToAutopilot(flight, common.MissionRequestList, target);
  else sendToAutopilot(flight, common.MissionRequestInt, { ...target, seq: download.steps.length });
  download.askedS = flight.nowS;
  download.tries++;
}

export function beginDownload({ state, vehicle }: Flight): void {
  const writesBefore = vehicle.missionWrites.count;
  state.raw.download = { count: undefined, steps: [], writesBefore, askedS: -Infinity, tries: 0 };
}

/** Call each cycle. */
export function tendDownload(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { download } = state.raw;
  if (!download || nowS - download.askedS < RETRY_S + vehicle.clock.roundTripS) return;
  if (download.tries < MAX_TRIES) {
    // PX4 forgets a transfer that has paused, so every fourth try begins a new one.
    if (download.tries % 4 === 3) Object.assign(download, { count: undefined, steps: [] });
    ask(flight, download);
    return;
  }
  state.raw.download = undefined;
  const message = 'the autopilot does not give its mission, so only the track is watched';
  notify(flight, 'warning', 'mission_unread', message);
}

function goOn(flight: Flight, download: Download): void {
  const { raw } = flight.state;
  const { count, steps, writesBefore } = download;
  download.tries = 0;
  if (steps.length !== count) {
    ask(flight, download);
    return;
  }
  sendToAutopilot(flight, common.MissionAck, targetOf(flight.vehicle));
  raw.mission = { count, steps, writesBefore, downloaded: 'unchecked' };
  raw.download = undefined;
  notify(flight, 'info', 'mission_read', `read the mission back, ${count} items`);
}

/** Returns whether the autopilot's frame is part of the guard's download. */
export function takeDownloaded(flight: Flight, frame: Frame): boolean {
  const { state, vehicle, config } = flight;
  const { download } = state.raw;
  const isCount = frame.messageId === common.MissionCount.MSG_ID;
  if (!download || (!isCount && frame.messageId !== common.MissionItemInt.MSG_ID)) return false;
  const answer = isCount ? decode(common.MissionCount, frame) : itemIn(frame);
  const isOurs = answer.targetSystem === frame.systemId && answer.targetComponent === config.component_id;
  const missionType: number = answer.missionType;
  if (!isOurs || missionType !== FLIGHT_PLAN) return false;
  if ('count' in answer) {
    if (download.count !== undefined || answer.count > MAX_ITEMS) return true;
    Object.assign(download, { count: answer.count, writesBefore: vehicle.missionWrites.count });
  } else {
    if (download.count === undefined || answer.seq !== download.steps.length) return true;
    download.steps.push(stepOf(flight, answer));
  }
  goOn(flight, download);
  return true;
}
