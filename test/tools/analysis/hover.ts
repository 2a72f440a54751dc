import { encode, type Fields, type Message } from '../../../src/kernel/mavlink/codec.js';
import { ardupilotmega, common, minimal, standard } from '../../../src/kernel/mavlink/dialect.js';
import { tlogRecord } from '../flight-logs/builders.js';

type Stream = 'heartbeat' | 'landed' | 'attitude' | 'position' | 'global' | 'estimator';

export interface Hover {
  seconds?: number;
  hz?: number;
  systemId?: number;
  componentId?: number;
  /** Each of these takes seconds into the flight. */
  sends?: (stream: Stream, timeS: number) => boolean;
  clockS?: (timeS: number) => number;
  northM?: (timeS: number) => number;
  heightM?: (timeS: number) => number;
  downMps?: number;
  mode?: number;
  compassRatio?: number;
  rollRad?: (timeS: number) => number;
  standsBy?: (timeS: number) => boolean;
  isValid?: (timeS: number) => boolean;
}

export const EPOCH_S = 1.7e9;

/** The frames of an armed ArduCopter that hovers at 10 m, from the log's first moment to its last. */
export function hoverFrames(hover: Hover = {}): { timeS: number; stream: Stream; bytes: Uint8Array }[] {
  const { seconds = 20, hz = 10, systemId = 1, componentId = 1, sends = () => true, downMps = 0 } = hover;
  const frames: ReturnType<typeof hoverFrames> = [];
  for (let step = 0; step <= seconds * hz; step++) {
    const timeS = step / hz;
    const send = <T>(stream: Stream, message: Message<T>, fields: Partial<Fields<T>>) => {
      const header = { version: 2, sequence: frames.length % 256, systemId, componentId } as const;
      if (sends(stream, timeS)) frames.push({ timeS, stream, bytes: encode(message, fields, header) });
    };
    const timeBootMs = Math.round((60 + timeS) * 1000);
    const [northM, heightM] = [hover.northM?.(timeS) ?? 0, hover.heightM?.(timeS) ?? 10];
    if (step % hz === 0) {
      const type = componentId === 1 ? 2 : 26;
      send('heartbeat', minimal.Heartbeat, {
        type,
        autopilot: 3,
        baseMode: 129,
        customMode: hover.mode ?? 4,
        systemStatus: hover.standsBy?.(timeS) ? 3 : 4,
      });
      send('landed', common.ExtendedSysState, { landedState: 2 });
    }
    send('attitude', common.Attitude, { timeBootMs, roll: hover.rollRad?.(timeS) ?? 0 });
    send('position', common.LocalPositionNed, { timeBootMs, x: northM, z: -heightM, vz: downMps });
    send('global', standard.GlobalPositionInt, {
      timeBootMs,
      lat: 47e7 + northM * 89.83,
      lon: 8e7,
      alt: (400 + heightM) * 1000,
      relativeAlt: heightM * 1000,
      vz: downMps * 100,
    });
    send('estimator', ardupilotmega.EkfStatusReport, {
      flags: hover.isValid?.(timeS) === false ? 0xa5 : 0x33f,
      compassVariance: hover.compassRatio ?? 0,
    });
  }
  return frames;
}

/** One tlog of all these vehicles, on the first one's clock. */
export function hoverTlog(hover: Hover = {}, ...others: Hover[]): Buffer {
  const frames = [hover, ...others].flatMap(hoverFrames).sort((a, b) => a.timeS - b.timeS);
  return Buffer.concat(
    frames.map(({ timeS, bytes }) => tlogRecord(EPOCH_S + (hover.clockS?.(timeS) ?? timeS), bytes)),
  );
}

export const jumpAt = (atS: number) => (timeS: number) => (timeS < atS ? 0 : 5);
export const between = (timeS: number, fromS: number, toS: number) => timeS > fromS && timeS < toS;
