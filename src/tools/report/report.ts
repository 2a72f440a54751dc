// A flight record or an autopilot's own log, as a page.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { isBeingRecorded } from '../../runtime/daemon/open-record.js';
import type { Sample } from '../../schema/samples.js';
import { verifyLog } from '../../verify/verify.js';
import { analyzeFile, type AnalyzeOptions } from '../analysis/analyze.js';
import { analysisHeadline } from './page/analysis-sections.js';
import { analysisPage, reportPage } from './page/page.js';
import { headline } from './page/verdict-section.js';
import { FlightSummary, type TimedSample } from './summary.js';

const SAMPLE_PERIOD_S = 0.5;

export interface Report {
  page: string;
  headline: string;
}

export async function reportOnRecord(path: string, publicKey?: string): Promise<Report> {
  const isLive = await isBeingRecorded(path);
  const verdicts = await verifyLog(path, { publicKey });
  const flight = await FlightSummary.read(path);
  flight.isOpen ||= isLive && verdicts.truncated;
  return { page: reportPage(flight, verdicts, basename(path)), headline: headline(flight, verdicts) };
}

/** The kernel is run over the log, and the record that it makes is told like any other. */
export async function reportOnLog(path: string, options: AnalyzeOptions = {}): Promise<Report> {
  const folder = await mkdtemp(join(tmpdir(), 'baudguard-report-'));
  try {
    const out = join(folder, 'analysis.mcap');
    const samples: TimedSample[] = [];
    const keptS: Partial<Record<Sample['type'], number>> = { position: -Infinity, battery: -Infinity };
    function onSample(sample: Sample, timeS: number): void {
      if (!(timeS - (keptS[sample.type] ?? NaN) >= SAMPLE_PERIOD_S)) return;
      keptS[sample.type] = timeS;
      samples.push({ timeS, sample });
    }
    const analysis = await analyzeFile(path, { ...options, out, onSample });
    const flight = await FlightSummary.read(out, samples);
    return { page: analysisPage(flight, analysis, basename(path)), headline: analysisHeadline(analysis) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
