import { common } from '../../kernel/mavlink/dialect.js';
import type { EntryOf, LoggedCycle, LoggedOpening } from '../../record/entries.js';
import type { LoggedFrame } from '../../record/frames.js';
import { readEntries } from '../../record/reader.js';
import type { Sample } from '../../schema/samples.js';
import { ControlTimeline, controllerOf, isUnheard } from './control.js';
import { Ending } from './ending.js';
import { Flows } from './flows.js';
import { Ground } from './ground.js';
import { Interventions } from './interventions.js';
import { Peaks } from './peaks.js';
import { Refusals } from './refusals.js';
import { POSITION_IDS, sampleOf } from './telemetry.js';
import type { Moment } from './track.js';

// prettier-ignore
const SHOWN = ['opening', 'cycle', 'frame', 'notice', 'areas', 'battery', 'flow', 'order', 'location', 'position', 'date', 'loss', 'end'] as const;
const MAX_CHANNELS = 40;
const MAX_NOTICES = 200;
/** Cycles come ten times a second. After this long without one, the record doesn't say who had control. */
const MAX_CYCLE_GAP_S = 2;
const SAMPLED_IDS = [...POSITION_IDS, common.HomePosition.MSG_ID, common.SysStatus.MSG_ID];

export interface TimedSample {
  timeS: number;
  sample: Sample;
}

/** What a report shows of a log, gathered in one pass and in bounded memory. Times count from its start. */
export class FlightSummary {
  readonly control = new ControlTimeline();
  readonly interventions = new Interventions();
  readonly flows = new Flows();
  readonly ending = new Ending();
  /** Those outside every intervention. */
  readonly otherRefusals = new Refusals();
  readonly scores = new Map<string, Peaks>();
  readonly ground = new Ground();
  readonly heightM = new Peaks();
  readonly batteryPercent = new Peaks();
  /** What the way home needed. */
  readonly neededPercent = new Peaks();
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
  /** It has no end yet, or had none when it was copied. */
  isOpen = false;
  /** As of the latest cycle. */
  #moment: Moment | undefined;
  /** A disarmed vehicle has no track: it is being carried, or its estimator is still settling. */
  #isArmed = false;

  /** `samples` stand in, in order, for the frames that the record of an analysis lacks. */
  static async read(path: string, samples: readonly TimedSample[] = []): Promise<FlightSummary> {
    const flight = new FlightSummary();
    let taken = 0;
    for await (const entries of readEntries(path, SHOWN)) {
      for (const entry of entries) {
        flight.#take(entry);
        for (let next; (next = samples[taken]) && next.timeS <= entry.timeS; taken++)
          flight.#takeSample(flight.durationS, next.sample);
      }
    }
    return flight;
  }

  #take(entry: EntryOf<(typeof SHOWN)[number]>): void {
    if ((entry.type === 'loss' || entry.type === 'end') && this.startS === undefined) return;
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
        this.ground.addPhotos(entry.flow.receipt?.photos ?? []);
        break;
      case 'battery':
        if (entry.battery.needed_percent !== null)
          this.neededPercent.add(timeS, entry.battery.needed_percent);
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
      case 'areas':
        this.ground.addAreas(entry.areas);
        break;
      case 'location': {
        const moment = this.#flyingAt(timeS);
        const { latitude: latitudeDeg, longitude: longitudeDeg } = entry.location;
        if (moment) this.ground.addPlace(moment, { latitudeDeg, longitudeDeg });
        break;
      }
      case 'position': {
        const [eastM, northM, heightM] = entry.enuM;
        const moment = this.#flyingAt(timeS);
        this.ground.addLocal(moment && { ...moment, heightM }, [northM, eastM, -heightM]);
        this.heightM.add(timeS, heightM);
        break;
      }
      case 'end':
        this.isOpen = entry.isCopyOfOpen;
        break;
      case 'date':
        this.startUnixMs ??= entry.originUnixUs / 1e3 + this.startS * 1e3;
        break;
      case 'loss':
        if (entry.cause === 'cut') break;
        this.control.add(timeS, 'missing');
        this.interventions.noteLoss(timeS, entry.message);
    }
  }

  #takeCycle(timeS: number, cycle: LoggedCycle): void {
    const last = this.#moment;
    if (last && timeS - last.timeS > MAX_CYCLE_GAP_S) this.control.addSilence();
    const controller = controllerOf(cycle, this.opening);
    const { vehicle, latch } = cycle.situation;
    // An estimate that has followed a false fix passes every check again, so a doubt lasts as long as its latch.
    const trusted =
      cycle.assessment.adjusted_overall_level === 'known' && !(latch && last?.trusted === false);
    const flownBy = controller === 'agent' && this.flows.isGuardFlying ? 'guard' : controller;
    this.#moment = { timeS, controller: flownBy, trusted, heightM: vehicle?.height_m ?? 0 };
    // Ghost's logs don't say.
    this.#isArmed = vehicle?.armed !== false;
    this.wasEverArmed ||= this.#isArmed;
    this.cycles++;
    this.control.add(timeS, isUnheard(cycle) && !this.opening?.analysis ? 'unheard' : flownBy);
    this.interventions.add(timeS, cycle, controller);

    this.ending.add(this.#moment, cycle, this.opening?.enforced !== false);
    if (vehicle?.mode && !isUnheard(cycle) && vehicle.height_m !== null)
      this.heightM.add(timeS, vehicle.height_m);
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
    this.#takeSample(timeS, sampleOf(logged, this.opening, SAMPLED_IDS));
  }

  #takeSample(timeS: number, sample: Sample | undefined): void {
    if (sample?.type === 'position') this.ground.addLocal(this.#flyingAt(timeS), sample.positionNedM);
    // Once disarmed, an autopilot moves its home to wherever it stands.
    if (sample?.type === 'home' && (this.#isArmed || !this.wasEverArmed)) this.ground.home = sample;
    if (sample?.type === 'battery' && sample.percent !== undefined)
      this.batteryPercent.add(timeS, sample.percent);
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

  #flyingAt(timeS: number): Moment | undefined {
    return this.#moment && this.#isArmed ? { ...this.#moment, timeS } : undefined;
  }
}
