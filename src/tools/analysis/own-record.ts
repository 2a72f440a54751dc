// Our own flight record as a log to analyse: what the autopilot said, without what the guard made of it.
import type { z } from 'zod';
import type { LogEntry } from '../flight-logs/entry.js';
import { GAP_TOPIC, LIBRARY, OPENING_TOPIC, openingSchema } from '../../record/format.js';
import { FRAMES_TOPIC, framesIn } from '../../record/frames.js';
import { readMcap, type LogMessage } from '../../record/mcap-reader.js';
import { RECORD_FORMAT_VERSION } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';

const openingPart = openingSchema.pick({ format_version: true, analysis: true, links: true });

function parse<T>(schema: z.ZodType<T>, { topic, data }: LogMessage): T {
  try {
    return schema.parse(JSON.parse(data.toString()));
  } catch {
    throw new UsageError(`a message on ${topic} is not as baudguard writes it`);
  }
}

function autopilotLinkIn(message: LogMessage): string | undefined {
  if (parse(openingPart.pick({ format_version: true }), message).format_version > RECORD_FORMAT_VERSION) {
    throw new UsageError('a newer baudguard recorded it; upgrade this one');
  }
  const { analysis, links } = parse(openingPart, message);
  if (analysis) throw new UsageError('it is an analysis, which holds no telemetry; give the original log');
  return links.find(({ role }) => role === 'autopilot')?.id;
}

export async function* readOwnRecord(path: string): AsyncGenerator<LogEntry[], void> {
  let autopilotLink: string | undefined;
  let stampUs: number | undefined;
  let damagedPlaces = 0;

  function entriesOf(message: LogMessage): LogEntry[] {
    stampUs = Number(message.timeNs / 1000n);
    if (message.topic === GAP_TOPIC) return [{ type: 'gap', stampUs }];
    if (message.topic === OPENING_TOPIC) {
      autopilotLink = autopilotLinkIn(message);
      return [{ type: 'samples', stampUs, samples: [] }];
    }
    if (message.topic !== FRAMES_TOPIC) return [];
    const frames = framesIn(message);
    if (!frames) {
      damagedPlaces++;
      return [{ type: 'gap', stampUs }];
    }
    return frames
      .filter(({ link }) => link === autopilotLink)
      .map(({ timeNs, bytes }) => ({ type: 'frame', stampUs: Math.floor(timeNs / 1000), bytes }));
  }

  for await (const event of readMcap(path)) {
    if (event.type === 'header' && event.library !== LIBRARY) {
      throw new UsageError('it is an MCAP file that baudguard did not record');
    } else if (event.type === 'messages') {
      yield event.messages.flatMap(entriesOf);
    } else if (event.type === 'damage') {
      damagedPlaces++;
      if (stampUs !== undefined) yield [{ type: 'gap', stampUs }];
    } else if (event.type === 'end' && event.truncated) {
      yield [{ type: 'warning', message: 'the log is cut short; everything before the cut was read' }];
    }
  }
  if (damagedPlaces > 0) yield [{ type: 'warning', message: `damaged parts were skipped: ${damagedPlaces}` }];
}

/** Whether the file is what an earlier `analyze --out` wrote. */
export async function isAnalysis(path: string): Promise<boolean> {
  try {
    for await (const event of readMcap(path)) {
      const first = event.type === 'messages' ? event.messages[0] : undefined;
      if (first) return first.topic === OPENING_TOPIC && parse(openingPart, first).analysis;
    }
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  return false;
}
