// A record's entries as the messages that Foxglove draws.
import {
  type FrameTransform,
  type LocationFix,
  type Log,
  LogLevel,
  PositionCovarianceType,
  type SceneUpdate,
  type Time,
} from '@foxglove/schemas';
import { offsetNedM } from '../../../geometry/place.js';
import type { Quaternion } from '../../../geometry/quaternion.js';
import { add, type Vector3 } from '../../../geometry/vector.js';
import { common, standard } from '../../../kernel/mavlink/dialect.js';
import type { EntryOf, LoggedCycle, LoggedFlow } from '../../../record/entries.js';
import type { Sample } from '../../../schema/samples.js';
import { ORDER_STATE_WORDS, requestOf } from '../../../wording/flow-words.js';
import { OUTCOME_WORDS, outcomeOf } from '../../../wording/outcome.js';
import { reasonWords } from '../../../wording/reason-words.js';
import { type Controller, controllerOf, isUnheard } from '../../report/control.js';
import { CONTROLLER_WORDS } from '../../report/page/controller-words.js';
import type { FlightSummary } from '../../report/summary.js';
import { POSITION_IDS, sampleOf } from '../../report/telemetry.js';
import * as scene from './scene.js';

/** The layout in config/ names these. */
export const SCHEMA_OF_TOPIC = {
  '/tf': 'FrameTransform',
  '/scene/vehicle': 'SceneUpdate',
  '/scene/track': 'SceneUpdate',
  '/scene/zones': 'SceneUpdate',
  '/scene/path': 'SceneUpdate',
  '/scene/photos': 'SceneUpdate',
  '/gps': 'LocationFix',
  '/log': 'Log',
} as const;
export type Topic = keyof typeof SCHEMA_OF_TOPIC;

export const ENTRY_TYPES = [
  'cycle',
  'frame',
  'location',
  'position',
  'notice',
  'flow',
  'order',
  'loss',
] as const;

export interface Message {
  topic: Topic;
  time: Time;
  content: FrameTransform | SceneUpdate | LocationFix | Log;
}

const SAMPLED_IDS = [...POSITION_IDS, standard.GlobalPositionInt.MSG_ID, common.Attitude.MSG_ID];
const LEVELS: Partial<Record<string, LogLevel>> = {
  info: LogLevel.INFO,
  warning: LogLevel.WARNING,
  critical: LogLevel.ERROR,
};
/** An older position is no pose. */
const MAX_POSITION_AGE_S = 1.5;

export class Translator {
  readonly #flight: FlightSummary;
  /** The date at the record's time 0: by the autopilot's clock, or else the computer's. */
  readonly #originS: number;
  readonly #messages: Message[] = [];
  #nowS: number;
  #position: { nedM: Vector3; atS: number } | undefined;
  #heightM = 0;
  #attitude: Quaternion = [1, 0, 0, 0];
  #controller: Controller | undefined;
  #flownDfid: string | undefined;

  /** What stands still is given whole at the start, so that it is there wherever a viewer seeks to. */
  constructor(flight: FlightSummary) {
    const { startS = 0, startUnixMs, opening, ground, heightM } = flight;
    const unixMs = startUnixMs ?? Date.parse(opening?.untrusted_wall_clock ?? '');
    this.#flight = flight;
    this.#originS = unixMs > 0 && unixMs < 2 ** 32 * 1e3 ? unixMs / 1e3 - startS : 0;
    this.#nowS = startS;
    const highestM = heightM.highest?.value ?? 0;
    this.#draw(
      '/scene/zones',
      ground.boundaries.map((boundary, index) => scene.boundaryShape(boundary, index, highestM)),
    );
    this.#draw('/scene/track', [scene.trackShape(ground.track.points)]);
    this.#draw('/scene/photos', [scene.photosShape(ground.photosNedM)]);
  }

  /** With those that are left from the start. */
  messagesOf(entries: readonly EntryOf<(typeof ENTRY_TYPES)[number]>[]): Message[] {
    for (const entry of entries) {
      this.#nowS = Math.max(this.#nowS, entry.timeS);
      this.#take(entry);
    }
    return this.#messages.splice(0);
  }

  #take(entry: EntryOf<(typeof ENTRY_TYPES)[number]>): void {
    switch (entry.type) {
      case 'cycle':
        this.#takeCycle(entry.cycle);
        break;
      case 'frame':
        this.#takeSample(sampleOf(entry.frame, this.#flight.opening, SAMPLED_IDS));
        break;
      case 'location':
        this.#takeLocation(entry.location);
        break;
      case 'position':
        this.#position = { nedM: [entry.enuM[1], entry.enuM[0], 0], atS: this.#nowS };
        this.#heightM = entry.enuM[2];
        break;
      case 'notice':
        this.#log(entry.notice.severity, entry.notice.code, entry.notice.message);
        break;
      case 'flow':
        this.#takeFlow(entry.flow);
        break;
      case 'order': {
        const { operator, order, state } = entry.order;
        this.#log(
          state === 'confirmed' ? 'info' : 'warning',
          'order',
          `${order.command} by ${operator}. ${ORDER_STATE_WORDS[state]}.`,
        );
        break;
      }
      case 'loss':
        this.#log('warning', 'record', entry.message);
    }
  }

  #takeSample(sample: Sample | undefined): void {
    const { place } = this.#flight.ground.datum;
    if (sample?.type === 'attitude') this.#attitude = sample.attitude;
    if (sample?.type === 'position' && !place)
      this.#position = { nedM: sample.positionNedM, atS: this.#nowS };
    // ArduCopter reports 0, 0 while it has no position.
    if (sample?.type === 'global' && place && (sample.latitudeDeg !== 0 || sample.longitudeDeg !== 0))
      this.#position = { nedM: offsetNedM(place, sample), atS: this.#nowS };
  }

  #takeLocation({ latitude, longitude, altitude }: EntryOf<'location'>['location']): void {
    const { place } = this.#flight.ground.datum;
    if (place)
      this.#position = {
        nedM: offsetNedM(place, { latitudeDeg: latitude, longitudeDeg: longitude }),
        atS: this.#nowS,
      };
    this.#emit('/gps', (timestamp) => ({
      timestamp,
      frame_id: scene.VEHICLE_FRAME,
      latitude,
      longitude,
      altitude: altitude ?? 0,
      position_covariance: [0, 0, 0, 0, 0, 0, 0, 0, 0],
      position_covariance_type: PositionCovarianceType.UNKNOWN,
    }));
  }

  #takeCycle(cycle: LoggedCycle): void {
    const controller = isUnheard(cycle) ? 'unheard' : controllerOf(cycle, this.#flight.opening);
    if (controller !== this.#controller)
      this.#draw('/scene/vehicle', [scene.vehicleShape(controller, CONTROLLER_WORDS[controller].name)]);
    this.#controller = controller;
    this.#heightM = cycle.situation.vehicle?.height_m ?? this.#heightM;
    const { nedM, atS = -Infinity } = this.#position ?? {};
    if (!nedM || this.#nowS - atS > MAX_POSITION_AGE_S || !Number.isFinite(nedM[0] + nedM[1])) return;
    this.#emit('/tf', (timestamp) => ({
      timestamp,
      parent_frame_id: scene.GROUND_FRAME,
      child_frame_id: scene.VEHICLE_FRAME,
      translation: scene.pointOf(nedM, this.#heightM),
      rotation: scene.rotationOf(this.#attitude),
    }));
  }

  #takeFlow(flow: LoggedFlow): void {
    const { dfid, state, agent_id: agentId, path, reasons } = flow;
    const why = reasons.map((reason) => ` ${reasonWords(reason).title}.`).join('');
    const severity = state === 'EXECUTING' || state === 'CLOSED' ? 'info' : 'warning';
    this.#log(severity, 'flow', `${agentId} ${requestOf(flow)}: ${OUTCOME_WORDS[outcomeOf(flow)]}.${why}`);

    const { homeNedM } = this.#flight.ground;
    if (!homeNedM || (state !== 'EXECUTING' && dfid !== this.#flownDfid)) return;
    this.#flownDfid = state === 'EXECUTING' ? dfid : undefined;
    const points = path.map((at) =>
      scene.pointOf(add(homeNedM, [at.north_of_home_m, at.east_of_home_m, 0]), at.altitude_above_home_m),
    );
    this.#draw('/scene/path', [scene.pathShape(state === 'EXECUTING' ? points : [])]);
  }

  #log(severity: string, name: string, message: string): void {
    this.#emit('/log', (timestamp) => ({
      timestamp,
      level: LEVELS[severity] ?? LogLevel.UNKNOWN,
      message,
      name,
      file: '',
      line: 0,
    }));
  }

  #draw(topic: Topic, shapes: scene.Shape[]): void {
    this.#emit(topic, (time) => ({
      deletions: [],
      entities: shapes.map((shape) => scene.entityOf(shape, time)),
    }));
  }

  #emit(topic: Topic, contentAt: (time: Time) => Message['content']): void {
    const unixUs = Math.round((this.#originS + this.#nowS) * 1e6);
    const time = { sec: Math.floor(unixUs / 1e6), nsec: (unixUs % 1e6) * 1e3 };
    this.#messages.push({ topic, time, content: contentAt(time) });
  }
}
