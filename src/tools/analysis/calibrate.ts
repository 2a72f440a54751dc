// Fits each sigma to the worst miss in a vehicle's healthy flights, with a margin.
import { BAD_SIGMAS } from '../../kernel/detection/history.js';
import { EXPECTATIONS } from '../../kernel/detection/predictions.js';
import { PROFILE_VERSION, type Profile } from '../../schema/profile.js';
import { type LogRecord, type Prediction, PREDICTIONS } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';
import { type Analysis, type AnalyzeOptions, analyzeFile } from './analyze.js';
import { isAirborne } from './findings.js';

/** The limit is this many times the worst miss, once a prediction has been watched for `AMPLE_S`. */
const MARGIN = 1.5;
export const AMPLE_S = 900;
/** A prediction that was watched for less than this keeps its default. */
const LEAST_S = 30;
/** A log stands out when it misses by this many times the limit that the other logs would set. */
const OUTLIER_FACTOR = 2;

/** What one log shows of each prediction while airborne: its worst miss, and for how long it was made. */
export interface Evidence {
  file: string;
  analysis: Analysis;
  misses: Partial<Record<Prediction, { worst: number; watchedS: number }>>;
}

export interface Calibration {
  profile: Profile;
  warnings: string[];
}

export async function gatherEvidence(
  file: string,
  options: Pick<AnalyzeOptions, 'config' | 'onProgress'> = {},
): Promise<Evidence> {
  const seen: Partial<Record<Prediction, { worst: number; watchedS: number; lastS: number }>> = {};
  let scores: Partial<Record<string, number>> = {};

  function onRecord({ topic, message, timeNs }: LogRecord): void {
    if (topic === '/predictions/outcomes') scores = { ...message.scores, ...message.unconfirmed };
    if (topic !== '/decisions') return;
    const second = Math.floor(timeNs / 1e9);
    for (const prediction of isAirborne(message.vehicle) ? PREDICTIONS : []) {
      const score = scores[prediction];
      if (score === undefined) continue;
      const miss = (seen[prediction] ??= { worst: 0, watchedS: 0, lastS: NaN });
      miss.worst = Math.max(miss.worst, score * EXPECTATIONS[prediction].sigma);
      if (miss.lastS !== second) miss.watchedS++;
      miss.lastS = second;
    }
    scores = {};
  }
  return { file, analysis: await analyzeFile(file, { ...options, onRecord }), misses: seen };
}

function fitSigma(prediction: Prediction, logs: readonly Evidence[], keepAll = true): number | undefined {
  const { sigma, leastSigma } = EXPECTATIONS[prediction];
  const misses = logs.flatMap((log) => log.misses[prediction] ?? []);
  const watchedS = misses.reduce((sum, miss) => sum + miss.watchedS, 0);
  if (leastSigma === sigma || watchedS < LEAST_S) return undefined;
  const worst = Math.max(...misses.map((miss) => miss.worst));
  // A miss that came to nothing is no reason to see less.
  if (!keepAll && worst >= BAD_SIGMAS * sigma) return undefined;
  const tightest = Math.max(leastSigma, (worst * MARGIN) / BAD_SIGMAS);
  // Little flight has met few of the vehicle's bad moments, so it moves a sigma only part of the way.
  const doubt = 1 - Math.sqrt(Math.min(watchedS / AMPLE_S, 1));
  return Number((tightest * Math.max(1, sigma / tightest) ** doubt).toPrecision(3));
}

/** A fault too small for the default sigmas still shows beside the other logs. */
function outlierWarnings(logs: readonly Evidence[]): string[] {
  return logs.flatMap((log) => {
    const others = logs.filter((other) => other !== log);
    const odd = PREDICTIONS.filter((prediction) => {
      const limit = BAD_SIGMAS * (fitSigma(prediction, others) ?? Infinity);
      return (log.misses[prediction]?.worst ?? 0) > OUTLIER_FACTOR * limit;
    });
    if (odd.length === 0) return [];
    return `${log.file} may not be healthy: it is far worse than the other logs in ${odd.join(', ')}. It is used; leave it out unless you know why`;
  });
}

function whyLeaveOut({ analysis }: Evidence, keepAll: boolean): string | undefined {
  const [first] = [...analysis.interventions, ...analysis.advisories];
  if (analysis.airborne_s === 0) return 'has no flight in it, and is left out';
  if (analysis.no_position_s > analysis.airborne_s / 10) return 'was flown with no position, and is left out';
  if (!first || keepAll) return undefined;
  return `doesn't look healthy (${first.channel} at ${first.start_s.toFixed(1)} s), and is left out; --keep-all uses it`;
}

/** @throws UsageError if the logs hold no flight, or are from two autopilots. */
export function fitProfile(given: readonly Evidence[], { keepAll = false } = {}): Calibration {
  const warnings: string[] = [];
  const logs = given.filter((log) => {
    const reason = whyLeaveOut(log, keepAll);
    if (reason !== undefined) warnings.push(`${log.file} ${reason}`);
    return reason === undefined;
  });
  const [first] = logs;
  if (given.every((log) => log.analysis.airborne_s === 0)) {
    throw new UsageError(`no flight to calibrate on: ${warnings.join('; ')}`);
  }
  if (!first) {
    warnings.push('no healthy flight is left, so the profile keeps every default');
    return { profile: { version: PROFILE_VERSION, flights: 0, airborne_s: 0, sigmas: {} }, warnings };
  }
  const stranger = logs.find((log) => log.analysis.autopilot !== first.analysis.autopilot);
  if (stranger) {
    throw new UsageError(
      `${first.file} and ${stranger.file} are from different autopilots; a profile is for one vehicle`,
    );
  }

  const airborneS = Math.round(logs.reduce((sum, log) => sum + log.analysis.airborne_s, 0));
  warnings.push(...outlierWarnings(logs));
  if (airborneS < AMPLE_S) {
    warnings.push(`with under ${AMPLE_S / 60} minutes of flight, the sigmas stay nearer their defaults`);
  }
  const sigmas: Profile['sigmas'] = {};
  for (const prediction of PREDICTIONS) {
    const sigma = fitSigma(prediction, logs, keepAll);
    if (sigma !== undefined) sigmas[prediction] = sigma;
  }
  const autopilot = first.analysis.autopilot ?? undefined;
  return {
    profile: { version: PROFILE_VERSION, autopilot, flights: logs.length, airborne_s: airborneS, sigmas },
    warnings,
  };
}
