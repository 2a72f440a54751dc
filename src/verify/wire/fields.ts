// Frames whose name is harmless, but whose fields are not.
import { decode } from '../../kernel/mavlink/codec.js';
import { common, MESSAGES } from '../../kernel/mavlink/dialect.js';
import type { Breach } from './fault.js';
import { isArming, type Packet } from './packet.js';
import type { Scene } from './scene.js';

/** MAV_MODE_FLAG_DECODE_POSITION_SAFETY, alone: see ArduPilot's GCS_MAVLINK::_set_mode_common. */
const SAFETY_SWITCH = 128;
/** Each skips the pre-arm checks, on one autopilot or both. */
const FORCE_VALUES = [2989, 21196];
/** For an interval that was rounded to a millisecond. */
const RATE_SLACK = 0.98;

function worksSafetySwitch({ name, command, frame }: Packet): boolean {
  if (name === 'SET_MODE') return decode(common.SetMode, frame).baseMode === SAFETY_SWITCH;
  return name === 'DO_SET_MODE' && ((command?.param(1) ?? 0) & 0xff) === SAFETY_SWITCH;
}

function breachOfStreams({ vehicle, isFormat2 }: Scene, { name, command }: Packet): Breach | undefined {
  if (name !== 'SET_MESSAGE_INTERVAL' || !command || !vehicle) return undefined;
  const intervalUs = command.param(2);
  // ArduCopter truncates the id, and PX4 rounds it.
  for (const id of [Math.trunc(command.param(1)), Math.round(command.param(1))]) {
    const stream = MESSAGES.get(id)?.MSG_NAME ?? '';
    const neededHz = vehicle.traits.streamsHz[stream];
    // The guard of format 2 asked for its streams again in the next cycle, but not for the heartbeat.
    if (neededHz === undefined || (isFormat2 && stream !== 'HEARTBEAT')) continue;
    if (intervalUs < 0) return ['needed_stream_cut', `though it stops ${stream}, which the guard needs`];
    // 0 asks for the default rate, which may be none.
    const isKept = intervalUs === 0 ? stream === 'HEARTBEAT' : 1e6 / intervalUs >= neededHz * RATE_SLACK;
    if (!isKept && !isFormat2)
      return ['needed_stream_cut', `though it slows ${stream}, which the guard needs at ${neededHz} Hz`];
  }
  return undefined;
}

export function breachInFields(scene: Scene, packet: Packet): Breach | undefined {
  if (scene.vehicle?.armed && worksSafetySwitch(packet))
    return ['safety_switch_passed', "though its base mode works the armed vehicle's safety switch"];
  const isForced = isArming(packet) && FORCE_VALUES.includes(Math.round(packet.command?.param(2) ?? 0));
  if (isForced && !scene.isFormat2) return ['forced_arming_passed', 'though it skips the pre-arm checks'];
  return breachOfStreams(scene, packet);
}
