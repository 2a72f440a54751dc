import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import { parseFrame } from '../../kernel/mavlink/frame.js';
import type { EntryOf, LoggedCycle, LoggedLocation, LoggedOpening } from '../../record/entries.js';
import type { LoggedFrame } from '../../record/frames.js';
import { readEntries } from '../../record/reader.js';
import { ControlTimeline, controllerOf } from './control.js';
import { Flows } from './flows.js';
import { Interventions } from './interventions.js';
import { Peaks } from './peaks.js';
import { Refusals } from './refusals.js';
import { type Moment, Track, offsetM } from './track.js';

// prettier-ignore
const SHOWN = ['opening', 'cycle', 'frame', 'notice', 'flow', 'order', 'location', 'position', 'date', 'loss'] as const;
const MAX_CHANNELS = 40;
const MAX_NOTICES = 200;
/** Cycles come ten times a second. After this long without one, the record doesn't say who had control. */
const MAX_CYCLE_GAP_S = 2;
/** MAV_COMP_ID_AUTOPILOT1. A camera or a gimbal on the same link may report a position too. */
const AUTOPILOT_COMPONENT = 1;

/** What a report shows of a log, gathered in one pass and in bounded memory. Times count from its start. */
export class FlightSummary {
  readonly control = new ControlTimeline();
  readonly interventions = new Interventions();
  readonly flows = new Flows();
  /** Those outside every intervention. */
  readonly otherRefusals = new Refusals();
  readonly scores = new Map<string, Peaks>();
  readonly heightM = new Peaks();
  readonly notices: { timeS: number; severity: string; message: string }[] = [];
  readonly advisories: { timeS: number; message: string; check: string }[] = [];
  opening: LoggedOpening | undefined;
  /** The autopilot and its airframe, in the guard's words. */
  vehicle: string | undefined;
  /** On the log's own clock. */
  startS: number | undefined;
  durationS = 0;
  /** By the autopilot's clock. */
  startUnixMs: number | undefined;
  cycles = 0;
  wasEverArmed = false;
  unlistedNotices = 0;
  hasUnlistedChannels = false;
  firstLocation: LoggedLocation | undefined;
  lastLocation: LoggedLocation | undefined;
  readonly #globalTrack = new Track();
  readonly #localTrack = new Track();
  /** As of the latest cycle. */
  #moment: Moment | undefined;
  /** A disarmed vehicle has no track: it is being carried, or its estimator is still settling. */
  #isArmed = false;

  static async read(path: string): Promise<FlightSummary> {
    const flight = new FlightSummary();
    for await (const entries of readEntries(path, SHOWN)) for (const entry of entries) flight.#take(entry);
    return flight;
  }

  /** Indoors there is only the local position, and a flight that was mostly indoors is better shown by it. */
  get track(): { track: Track; source: 'global' | 'local' } {
    return this.firstLocation && this.#globalTrack.coveredS >= this.#localTrack.coveredS / 2
      ? { track: this.#globalTrack, source: 'global' }
      : { track: this.#localTrack, source: 'local' };
  }

  #take(entry: EntryOf<(typeof SHOWN)[number]>): void {
    if (entry.type === 'loss' && this.startS === undefined) return;
    this.startS ??= entry.timeS;
    // Time never runs back on the page, whatever the stamps of a faulty log do.
    const timeS = (this.durationS = Math.max(this.durationS, entry.timeS - this.startS));
    switch (entry.type) {
      case 'opening':
        this.opening ??= entry.opening;
        for (const flow of entry.opening.governance.open_flows) this.flows.addFlow(timeS, flow);
        break;
      case 'flow':
        this.flows.addFlow(timeS, entry.flow);
        break;
      case 'order':
        this.flows.addOrder(timeS, entry.order);
        break;
      case 'cycle':
        this.#takeCycle(timeS, entry.cycle);
        break;
      case 'frame':
        this.#takeFrame(timeS, entry.frame);
        break;
      case 'notice':
        this.#takeNotice(timeS, entry.notice);
        break;
      case 'location':
        this.#takeLocation(timeS, entry.location);
        break;
      case 'position':
        this.#takePosition(this.#localTrack, timeS, entry.enuM[0], entry.enuM[1]);
        this.heightM.add(timeS, entry.enuM[2]);
        break;
      case 'date':
        this.startUnixMs ??= entry.originUnixUs / 1e3 + this.startS * 1e3;
        break;
      case 'loss':
        this.control.add(timeS, 'missing');
        this.interventions.noteLoss(timeS, entry.message);
    }
  }

  #takeCycle(timeS: number, cycle: LoggedCycle): void {
    const last = this.#moment;
    if (last && timeS - last.timeS > MAX_CYCLE_GAP_S) this.control.addSilence();
    const controller = controllerOf(cycle, this.opening);
    this.#moment = { timeS, controller, trusted: cycle.assessment.adjusted_overall_level === 'known' };
    // Ghost's logs don't say.
    this.#isArmed = cycle.situation.vehicle?.armed !== false;
    this.wasEverArmed ||= this.#isArmed;
    this.cycles++;
    this.control.add(timeS, controller);
    this.interventions.add(timeS, cycle, controller);

    const heightM = cycle.situation.vehicle?.height_m;
    if (typeof heightM === 'number') this.heightM.add(timeS, heightM);
    for (const [channel, score] of Object.entries(cycle.scores)) {
      if (!this.scores.has(channel) && this.scores.size < MAX_CHANNELS) this.scores.set(channel, new Peaks());
      this.scores.get(channel)?.add(timeS, score);
      this.hasUnlistedChannels ||= !this.scores.has(channel);
    }
  }

  #takeFrame(timeS: number, logged: LoggedFrame): void {
    if (logged.verdict === 'refused' || logged.verdict === 'would_refuse') {
      (this.interventions.current?.refusals ?? this.otherRefusals).add(timeS, logged);
      return;
    }
    const frame = parseFrame(logged.bytes);
    if (frame.messageId !== common.LocalPositionNed.MSG_ID && frame.messageId !== common.Odometry.MSG_ID)
      return;
    const role = this.opening?.links.find(({ id }) => id === logged.link)?.role;
    if (role !== 'autopilot' || frame.componentId !== AUTOPILOT_COMPONENT) return;
    const isOdometry = frame.messageId === common.Odometry.MSG_ID;
    const { x, y } = isOdometry ? decode(common.Odometry, frame) : decode(common.LocalPositionNed, frame);
    this.#takePosition(this.#localTrack, timeS, y, x);
  }

  #takeNotice(timeS: number, { code, severity, message, advisory }: EntryOf<'notice'>['notice']): void {
    if (code === 'autopilot_found') this.vehicle ??= /^found (.*)/s.exec(message)?.[1];
    if (code === 'advisory' && advisory && this.advisories.length < MAX_NOTICES)
      this.advisories.push({ timeS, ...advisory });
    // The tables of refusals count them all.
    if (code === 'refused') return;
    if (this.notices.length < MAX_NOTICES) this.notices.push({ timeS, severity, message });
    else this.unlistedNotices++;
  }

  #takeLocation(timeS: number, location: LoggedLocation): void {
    if (!this.#isArmed) return;
    this.firstLocation ??= location;
    this.lastLocation = location;
    this.#takePosition(this.#globalTrack, timeS, ...offsetM(this.firstLocation, location));
  }

  #takePosition(track: Track, timeS: number, eastM: number, northM: number): void {
    if (this.#moment && this.#isArmed) track.add({ ...this.#moment, timeS }, eastM, northM);
  }
}
