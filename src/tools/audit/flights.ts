// One record, read as flights with their cycles, flows and orders.
import type { EntryOf, LoggedDecision, LoggedOrder, LoggedOutcome } from '../../record/entries.js';
import { readEntries } from '../../record/reader.js';
import { describeSeal, type SealReport } from '../../record/seal-report.js';
import { type AuditedFlow, auditedFlow } from './audited-flow.js';
import { causeOf, type FileProblem, type FleetRecord, type OnProblem } from './fleet.js';

const AUDITED = ['decision', 'flow', 'order', 'date', 'loss', 'malformed', 'end'] as const;
type Audited = EntryOf<(typeof AUDITED)[number]> | { type: 'failure'; cause: string };

/** From one arming to the next. A record's first flight begins with the record, armed or not. */
export interface AuditedFlight {
  id: string;
  record: FleetRecord;
  /** Since the run began. */
  startS: number;
  endS: number;
  /** The GPS time at which the run began, once the autopilot has said. */
  originUnixMs: number | undefined;
  armedS: number;
  cycles: number;
  holds: number;
}

export interface AuditedCycle {
  flight: AuditedFlight;
  timeS: number;
  decision: LoggedDecision;
  outcome: LoggedOutcome | undefined;
}

export interface RecordReading {
  flights: AuditedFlight[];
  /** Nothing is cut off, damaged or missing. */
  complete: boolean;
  sealed: SealReport['status'] | undefined;
}

export interface Listener {
  onCycle: (cycle: AuditedCycle) => void;
  /** At each transition. */
  onFlow: (flow: AuditedFlow, flight: AuditedFlight) => void;
  onOrder: (order: LoggedOrder, flight: AuditedFlight, timeS: number) => void;
  onProblem: OnProblem;
}

/** PX4's PX4_EPOCH_SECS, in 2009. An earlier date is a clock that counts from boot. */
const EARLIEST_UNIX_US = 1_234_567_890e6;
const PROBLEM_OF_LOSS = { gap: 'gap', damage: 'damaged', cut: 'truncated' } as const;

export function dateAt({ originUnixMs }: AuditedFlight, timeS: number): Date | undefined {
  return originUnixMs === undefined ? undefined : new Date(Math.round(originUnixMs + timeS * 1e3));
}

/** Reads all that survives of a record. What is wrong with it is told once for each kind. */
export async function readFlights(record: FleetRecord, listener: Listener): Promise<RecordReading> {
  const reader = new Reader(record, listener);
  for await (const entries of entriesOf(record.path)) for (const entry of entries) reader.take(entry);
  return reader.reading;
}

/** Catches a failure to read, and not one of the listener's, such as a full disk. */
async function* entriesOf(path: string): AsyncGenerator<Audited[]> {
  try {
    yield* readEntries(path, AUDITED);
  } catch (error) {
    yield [{ type: 'failure', cause: causeOf(error) }];
  }
}

class Reader {
  readonly reading: RecordReading = { flights: [], complete: true, sealed: undefined };
  readonly #record: FleetRecord;
  readonly #listener: Listener;
  readonly #told = new Set<FileProblem['kind']>();
  #flight: AuditedFlight;
  #hasArmed = false;
  #last: AuditedCycle | undefined;

  constructor(record: FleetRecord, listener: Listener) {
    this.#record = record;
    this.#listener = listener;
    this.#flight = this.#beginFlight(record.openedS);
  }

  take(entry: Audited): void {
    switch (entry.type) {
      case 'decision':
        this.#takeCycle(entry.timeS, entry.decision, entry.outcome);
        break;
      case 'flow':
        this.#listener.onFlow(auditedFlow(entry.flow), this.#flight);
        break;
      case 'order':
        this.#listener.onOrder(entry.order, this.#flight, entry.timeS);
        break;
      case 'date':
        if (entry.originUnixUs > EARLIEST_UNIX_US) this.#flight.originUnixMs = entry.originUnixUs / 1e3;
        break;
      case 'loss':
        this.#tell(PROBLEM_OF_LOSS[entry.cause], `${entry.message}; what survives is counted`);
        break;
      case 'malformed':
        this.#tell(
          'damaged',
          `the record on ${entry.topic} at ${entry.timeS} s is malformed; the rest is counted`,
        );
        break;
      case 'failure':
        this.#tell('unreadable', entry.cause);
        break;
      case 'end':
        this.reading.sealed = entry.seal.status;
        if (entry.seal.status === 'broken' && !this.#told.has('damaged')) {
          this.#tell('broken_seal', `${describeSeal(entry.seal)}; it is counted as it stands`);
        }
    }
  }

  #takeCycle(timeS: number, decision: AuditedCycle['decision'], outcome: AuditedCycle['outcome']): void {
    const last = this.#last;
    const wasArmed = last?.decision.vehicle.armed;
    if (decision.vehicle.armed && !wasArmed) {
      if (this.#hasArmed) this.#flight = this.#beginFlight(timeS, this.#flight.originUnixMs);
      this.#hasArmed = true;
    }
    const flight = this.#flight;
    if (wasArmed) flight.armedS += timeS - last.timeS;
    if (decision.decision.kind === 'hold' && last?.decision.decision.kind !== 'hold') flight.holds++;
    flight.cycles++;
    flight.endS = timeS;
    this.#last = { flight, timeS, decision, outcome };
    this.#listener.onCycle(this.#last);
  }

  #beginFlight(startS: number, originUnixMs?: number): AuditedFlight {
    const record = this.#record;
    const id = `${record.id}-${this.reading.flights.length + 1}`;
    const flight = { id, record, startS, endS: startS, originUnixMs, armedS: 0, cycles: 0, holds: 0 };
    this.reading.flights.push(flight);
    return flight;
  }

  #tell(kind: FileProblem['kind'], message: string): void {
    this.reading.complete = false;
    if (!this.#told.has(kind)) this.#listener.onProblem({ file: this.#record.name, kind, message });
    this.#told.add(kind);
  }
}
