// A flight record or an autopilot's own log, as a page.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { isBeingRecorded } from '../../runtime/daemon/open-record.js';
import { verifyLog } from '../../verify/verify.js';
import { analyzeFile, type AnalyzeOptions } from '../analysis/analyze.js';
import { analysisHeadline } from './page/analysis-sections.js';
import { analysisPage, reportPage } from './page/page.js';
import { headline } from './page/verdict-section.js';
import { Peaks } from './peaks.js';
import { FlightSummary } from './summary.js';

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
    // Such a record has no frames to read the battery from.
    const battery = new Peaks();
    const analysis = await analyzeFile(path, {
      ...options,
      out,
      onSample(sample, timeS) {
        if (sample.type === 'battery' && sample.percent !== undefined) battery.add(timeS, sample.percent);
      },
    });
    const flight = await FlightSummary.read(out);
    flight.batteryPercent = battery;
    return { page: analysisPage(flight, analysis, basename(path)), headline: analysisHeadline(analysis) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
