import type { SealReport } from '../../record/seal-report.js';

/** One record, as the log spells it. A frame stands alone here, outside its group. */
export interface SpelledRecord {
  timeNs: number;
  topic: string;
  json: string;
}

/** The first record on which the log and the kernel disagree. A side is undefined if it has none. */
export interface Difference {
  /** The last cycle that both agree on. */
  afterCycle: number | undefined;
  recorded: SpelledRecord | undefined;
  replayed: SpelledRecord | undefined;
}

/** What was compared and found equal. */
export interface Counts {
  records: number;
  cycles: number;
  framesIn: number;
  framesOut: number;
  flowRecords: number;
  /** Frames whose signature the record had zeroed. */
  signedFrames: number;
}

export const noCounts = (): Counts => ({
  records: 0,
  cycles: 0,
  framesIn: 0,
  framesOut: 0,
  flowRecords: 0,
  signedFrames: 0,
});

export interface ReplayResult {
  verdict: 'same' | 'differs' | 'inconclusive';
  counts: Counts;
  difference: Difference | undefined;
  /** Why the replay could not begin, or could not go on. */
  obstacle: string | undefined;
  /** Both versions, if the log was not recorded by this kernel. */
  otherKernel: { recorded: string; running: string } | undefined;
  /** The kernel threw while it was recorded, on input that the log therefore lacks. */
  kernelFaulted: boolean;
  monitor: boolean;
  truncated: boolean;
  seal: SealReport;
}

export const EXIT_CODES: Record<ReplayResult['verdict'], number> = { same: 0, differs: 1, inconclusive: 3 };
