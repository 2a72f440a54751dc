// A record as the things that happened in it. `readEntries` gives these.
import type { z } from 'zod';
import type { BatteryState } from '../schema/flow.js';
import type * as schemas from './entry-schemas.js';
import type { LoggedFrame } from './frames.js';
import type { LogMessage } from './message.js';
import type { SealReport } from './seal-report.js';

export type LoggedOpening = z.infer<typeof schemas.openingSchema>;
export type LoggedLocation = z.infer<typeof schemas.locationSchema>;
export type LoggedAreas = z.infer<typeof schemas.areasSchema>;
export type LoggedFlow = z.infer<typeof schemas.flowSchema>;
export type LoggedOrder = z.infer<typeof schemas.orderSchema>;
export type LoggedDecision = z.infer<typeof schemas.decisionSchema>;
export type LoggedOutcome = z.infer<typeof schemas.outcomeSchema>;

export interface LoggedCycle {
  /** From 0, as the verifier counts. */
  index: number;
  /** By channel. Empty if no prediction was due. */
  scores: Record<string, number>;
  assessment: z.infer<typeof schemas.assessmentSchema>;
  /** Ghost's logs have none of it. */
  situation: Partial<LoggedDecision>;
  actuation: z.infer<typeof schemas.actuationSchema> | undefined;
}

export type Entry = { timeS: number } & (
  | { type: 'opening'; opening: LoggedOpening; message: LogMessage }
  | { type: 'cycle'; cycle: LoggedCycle }
  /** Half of a cycle, which takes half the time to read. */
  | { type: 'decision'; decision: LoggedDecision; outcome: LoggedOutcome | undefined }
  | { type: 'frame'; frame: LoggedFrame }
  | { type: 'notice'; notice: z.infer<typeof schemas.noticeSchema> }
  /** The areas of the site, and of each contract, in force from here on. */
  | { type: 'areas'; areas: LoggedAreas[] }
  | { type: 'battery'; battery: BatteryState }
  | { type: 'flow'; flow: LoggedFlow }
  /** Once, when it was given, in the last state that the file has for it. */
  | { type: 'order'; order: LoggedOrder }
  | { type: 'location'; location: LoggedLocation }
  /** Only in Ghost's logs. */
  | { type: 'position'; enuM: [number, number, number] }
  /** What the date was at time 0, by the autopilot's clock. */
  | { type: 'date'; originUnixUs: number }
  /** As it is stored: any message but the opening, frames, gaps and seals. */
  | { type: 'message'; message: LogMessage }
  /** Something is missing here. */
  | { type: 'loss'; cause: 'gap' | 'damage' | 'cut'; message: string }
  /** In place of an entry whose message is not as baudguard writes it. */
  | { type: 'malformed'; topic: string }
  /** `library` is what the file's header names as its writer. */
  | { type: 'header'; library: string }
  /** `isCopyOfOpen`: it notes that it was copied while it was still being recorded. */
  | { type: 'end'; truncated: boolean; isCopyOfOpen: boolean; seal: SealReport }
);

export type EntryOf<T extends Entry['type']> = Extract<Entry, { type: T }>;
