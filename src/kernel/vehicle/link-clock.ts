// How old telemetry is, by the autopilot's clock against ours. Arrival says nothing of that: a radio that
// buffers, or a guard that was stalled, delivers old frames in a steady stream.

export interface LinkClock {
  /** Our clock less the autopilot's. With echoes it errs low, so that an age includes the uplink's delay. */
  offsetS: number;
  /** On our clock, the newest moment that telemetry has told of, and how late that came. */
  newestS: number;
  delayS: number;
  /** The stamps of the probes that are not answered yet. */
  probesNs: number[];
  /** The last few answers: when the probe left, and when the autopilot had it. */
  echoes: { sentS: number; atS: number }[];
  roundTripS: number;
  /** When the last stamp of the autopilot's own clock arrived. */
  stampedS: number;
  /** When the autopilot last answered a probe or a command, and the last gap in those answers. */
  answeredS: number;
  gap: { fromS: number; toS: number };
}

export const PROBE_PERIOD_S = 0.2;
const MAX_PROBES = 64;
const MAX_ECHOES = 4;
/** Ten times what two crystals differ by. */
const DRIFT = 1e-3;
/** A frame with no stamp is taken to be at most this much newer than the last stamp before it. */
const STAMP_GAP_S = 0.15;
/** A stamp further ahead than this is on another clock. */
const AHEAD_S = 0.05;
/** PX4 acts on a command some loops after it has received it. */
const ACTS_WITHIN_S = 0.25;
/** Longer than a heartbeat's period, for an autopilot that answers no probe. */
const UNMEASURED_S = 1.5;
const MAX_ROUND_TRIP_S = 0.75;
const FIRST_ANSWER_S = 4;
const UPLINK_SILENCE_S = 0.6;

export function newLinkClock(): LinkClock {
  return {
    offsetS: Infinity,
    newestS: -Infinity,
    delayS: 0,
    probesNs: [],
    echoes: [],
    roundTripS: 0,
    stampedS: -Infinity,
    answeredS: -Infinity,
    gap: { fromS: -Infinity, toS: -Infinity },
  };
}

/** Any stamp of the autopilot's shows that telemetry is at least that new. */
export function noteStamp(clock: LinkClock, bootS: number, nowS: number): void {
  const atS = bootS + clock.offsetS;
  if (!(atS > clock.newestS && atS <= nowS + AHEAD_S)) return;
  clock.newestS = Math.min(atS, nowS);
  clock.delayS = nowS - clock.newestS;
}

/** For a stamp that is known to be on the autopilot's own clock: nothing arrives before it was sent. */
export function noteBootTime(clock: LinkClock, bootS: number, nowS: number): void {
  const driftS = clock.echoes.length === 0 ? DRIFT * Math.min(nowS - clock.stampedS, 1) : 0;
  clock.stampedS = nowS;
  clock.offsetS = Math.min(clock.offsetS + driftS, nowS - bootS);
  noteStamp(clock, bootS, nowS);
}

export function noteProbe(clock: LinkClock, timeNs: number): void {
  clock.probesNs = [...clock.probesNs.slice(1 - MAX_PROBES), timeNs];
}

/** Call as anything answers the guard, which shows that the uplink carries frames. */
export function noteAnswered(clock: LinkClock, nowS: number): void {
  const atS = sentAtS(clock, nowS);
  if (atS - clock.answeredS > UPLINK_SILENCE_S) clock.gap = { fromS: clock.answeredS, toS: atS };
  clock.answeredS = atS;
}

/** Returns whether it answers one of our probes. */
export function noteEcho(clock: LinkClock, sentNs: number, bootS: number, nowS: number): boolean {
  const index = clock.probesNs.indexOf(sentNs);
  if (index < 0) return false;
  clock.probesNs = clock.probesNs.slice(index + 1);
  const [sentS, last] = [sentNs / 1e9, clock.echoes.at(-1)];
  const keptS = last ? clock.offsetS - DRIFT * (sentS - last.sentS) : -Infinity;
  clock.offsetS = Math.min(Math.max(keptS, sentS - bootS), nowS - bootS);
  // Until now a steady delay could not be told from a difference of clocks.
  if (!last) clock.newestS = -Infinity;
  noteStamp(clock, bootS, nowS);
  noteAnswered(clock, nowS);
  clock.echoes = [...clock.echoes.slice(1 - MAX_ECHOES), { sentS, atS: clock.newestS }];
  clock.roundTripS = Math.min(nowS - sentS, MAX_ROUND_TRIP_S);
  return true;
}

/** When a frame that arrives now was true. */
export function sentAtS({ newestS, delayS }: LinkClock, nowS: number): number {
  return Math.min(nowS - delayS, newestS + STAMP_GAP_S);
}

/** Whatever was sent before this time has had its effect on a reading of `readingS`, or is lost. */
export function settledS(
  { echoes, answeredS, gap }: LinkClock,
  readingS: number,
  hasParameters: boolean,
): number {
  if (echoes.length > 0)
    return echoes.findLast(({ atS }) => atS + ACTS_WITHIN_S <= readingS)?.sentS ?? -Infinity;
  if (answeredS === -Infinity) return hasParameters ? readingS - UNMEASURED_S : -Infinity;
  // After a gap the answers may be those of a backlog, with a request of ours still in it.
  return (readingS - gap.toS < UNMEASURED_S ? gap.fromS : Math.min(answeredS, readingS)) - UNMEASURED_S;
}

/** Answers keep coming, however late. Of an autopilot that answers no probe, silence says nothing. */
export function uplinkIsLive(
  { echoes, probesNs, answeredS, delayS }: LinkClock,
  nowS: number,
  hasParameters: boolean,
): boolean {
  const hasAnswered = answeredS > -Infinity || hasParameters;
  // Until the first answer, all that a new guard has heard may be seconds old.
  const [first, last] = [echoes[0], echoes.at(-1)];
  if (!first || !last) return hasAnswered && probesNs.length * PROBE_PERIOD_S >= FIRST_ANSWER_S;
  // Probes that arrived in a rush were a backlog, whose answers say nothing of what has been sent since.
  const wasBacklog = last.atS - first.atS < (last.sentS - first.sentS) / 2;
  if (wasBacklog && nowS - last.sentS > UNMEASURED_S) return false;
  return nowS - answeredS < UPLINK_SILENCE_S + Math.min(delayS, MAX_ROUND_TRIP_S);
}
