// An advisory says that a sensor or a motor misbehaves while the autopilot copes. It never stops a flight.
import type { Advisory, Prediction } from '../../schema/records.js';
import { ADVICE, ADVISED, type Subject } from './advice.js';

/** A longer wait between two scores counts as this. */
const MAX_STEP_S = 1;
/** An advisory ends this long after its last miss, so that one fault is told of once. */
const QUIET_S = 30;
/** A landing passes through disturbed air and past steel in the ground. Down there a miss must last longer. */
const LOW_LASTS_S = 5;

export interface Advisories {
  /** For how long each prediction has missed, less the time for which it has not. */
  missing: Partial<Record<Prediction, { forS: number; atS: number }>>;
  open: Partial<Record<Subject, { channel: Prediction; sinceS: number; lastS: number; isTold: boolean }>>;
}

export const newAdvisories = (): Advisories => ({ missing: {}, open: {} });

interface Score {
  prediction: Prediction;
  isMiss: boolean;
  /** Under the limit, perhaps, but far above what this flight has shown, and for some time. */
  isGrown: boolean;
  /** No new advisory is raised on the ground, or beside bad outcomes, which say more. */
  mayRaise: boolean;
  isLow: boolean;
  nowS: number;
}

export function weighScore(
  { missing, open }: Advisories,
  { prediction, isMiss, isGrown, mayRaise, isLow, nowS }: Score,
): void {
  const advised = ADVISED[prediction];
  if (!advised || (!isMiss && !isGrown && !missing[prediction])) return;
  const [subject, lastsS] = advised;
  const last = missing[prediction] ?? { forS: 0, atS: nowS };
  const stepS = nowS - last.atS;
  const missedS = stepS > QUIET_S ? 0 : last.forS + Math.min(stepS, MAX_STEP_S);
  const forS = isMiss ? Math.min(missedS, LOW_LASTS_S) : last.forS - stepS;
  missing[prediction] = forS < 0 ? undefined : { forS, atS: nowS };
  if (!isMiss && !isGrown) return;

  const advisory = open[subject];
  const hasLasted = (isMiss && forS >= (isLow && lastsS > 0 ? LOW_LASTS_S : lastsS)) || (isGrown && !isLow);
  if (advisory) advisory.lastS = nowS;
  else if (mayRaise && hasLasted)
    open[subject] = { channel: prediction, sinceS: nowS, lastS: nowS, isTold: false };
}

const entriesOf = ({ open }: Advisories) =>
  (Object.keys(open) as Subject[]).flatMap((subject) => {
    const state = open[subject];
    if (!state) return [];
    const advisory: Advisory = {
      channel: state.channel,
      ...ADVICE[subject],
      since_ns: Math.round(state.sinceS * 1e9),
    };
    return [{ subject, state, advisory }];
  });

/** Oldest first. */
export const openAdvisories = (advisories: Advisories): Advisory[] =>
  entriesOf(advisories)
    .map(({ advisory }) => advisory)
    .sort((a, b) => a.since_ns - b.since_ns);

/** Call each cycle. Returns those that have begun or ended since the last. */
export function takeAdvisoryNews(
  advisories: Advisories,
  nowS: number,
): { advisory: Advisory; hasEnded: boolean }[] {
  return entriesOf(advisories).flatMap(({ subject, state, advisory }) => {
    const hasEnded = state.isTold && nowS - state.lastS > QUIET_S;
    if (hasEnded) advisories.open[subject] = undefined;
    else if (state.isTold) return [];
    state.isTold = true;
    return [{ advisory, hasEnded }];
  });
}
