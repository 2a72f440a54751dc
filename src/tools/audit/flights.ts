// One record, read as flights with their cycles and flows.
import { clockSchema, contentOf, gapSchema } from '../export/entry-schemas.js';
import { GAP_TOPIC } from '../../record/format.js';
import { type LogMessage, type ReadEvent, readMcap } from '../../record/mcap-reader.js';
import { describeSeal, type SealReport } from '../../record/seal-report.js';
import { causeOf, type FileProblem, type FleetRecord, type OnProblem } from './fleet.js';
import * as logged from './messages.js';

/** From one arming to the next. A record's first flight begins with the record, armed or not. */
export interface Flight {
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

export interface Cycle {
  flight: Flight;
  timeS: number;
  decision: logged.LoggedDecision;
  outcome: logged.LoggedOutcome | undefined;
}

export interface RecordReading {
  flights: Flight[];
  /** Nothing is cut off, damaged or missing. */
  complete: boolean;
  sealed: SealReport['status'] | undefined;
}

export interface Listener {
  onCycle: (cycle: Cycle) => void;
  /** At each transition. */
  onFlow: (flow: logged.LoggedFlow, flight: Flight) => void;
  onProblem: OnProblem;
}

/** PX4's PX4_EPOCH_SECS, in 2009. An earlier date is a clock that counts from boot. */
const EARLIEST_UNIX_US = 1_234_567_890e6;

export function dateAt({ originUnixMs }: Flight, timeS: number): Date | undefined {
  return originUnixMs === undefined ? undefined : new Date(Math.round(originUnixMs + timeS * 1e3));
}

/** Reads all that survives of a record. What is wrong with it is told once for each kind. */
export async function readFlights(record: FleetRecord, listener: Listener): Promise<RecordReading> {
  const reader = new Reader(record, listener);
  for await (const event of eventsOf(record.path)) reader.take(event);
  return reader.reading;
}

/** Catches a failure to read, and not one of the listener's, such as a full disk. */
async function* eventsOf(path: string): AsyncGenerator<ReadEvent | { type: 'failure'; cause: string }> {
  try {
    yield* readMcap(path);
  } catch (error) {
    yield { type: 'failure', cause: causeOf(error) };
  }
}

class Reader {
  readonly reading: RecordReading = { flights: [], complete: true, sealed: undefined };
  readonly #record: FleetRecord;
  readonly #listener: Listener;
  readonly #told = new Set<FileProblem['kind']>();
  #flight: Flight;
  #hasArmed = false;
  #last: Cycle | undefined;
  #outcome: LogMessage | undefined;

  constructor(record: FleetRecord, listener: Listener) {
    this.#record = record;
    this.#listener = listener;
    this.#flight = this.#beginFlight(record.openedNs / 1e9);
  }

  take(event: ReadEvent | { type: 'failure'; cause: string }): void {
    switch (event.type) {
      case 'header':
        break;
      case 'messages':
        for (const message of event.messages) this.#takeMessage(message);
        break;
      case 'damage':
        this.#tell('damaged', `at byte ${event.offset}, ${event.reason}; the rest is counted`);
        break;
      case 'failure':
        this.#tell('unreadable', event.cause);
        break;
      case 'end':
        this.reading.sealed = event.seal.status;
        if (event.truncated) this.#tell('truncated', 'it is cut at its end; what survives is counted');
        if (event.seal.status === 'broken' && !this.#told.has('damaged')) {
          this.#tell('broken_seal', `${describeSeal(event.seal)}; it is counted as it stands`);
        }
    }
  }

  #takeMessage(message: LogMessage): void {
    const timeS = Number(message.timeNs) / 1e9;
    switch (message.topic) {
      case '/predictions/outcomes':
        this.#outcome = message;
        break;
      case '/decisions': {
        const decision = contentOf(message, logged.loggedDecisionSchema);
        const scored = this.#outcome?.timeNs === message.timeNs ? this.#outcome : undefined;
        if (decision)
          this.#takeCycle(timeS, decision, scored && contentOf(scored, logged.loggedOutcomeSchema));
        else this.#tell('damaged', `the decision at ${timeS} s is malformed; the rest is counted`);
        break;
      }
      case '/flows': {
        const flow = contentOf(message, logged.loggedFlowSchema);
        if (flow) this.#listener.onFlow(flow, this.#flight);
        else this.#tell('damaged', `the flow at ${timeS} s is malformed; the rest is counted`);
        break;
      }
      case '/clock': {
        const unixUs = contentOf(message, clockSchema)?.autopilot_unix_us ?? 0;
        if (unixUs > EARLIEST_UNIX_US) this.#flight.originUnixMs = unixUs / 1e3 - timeS * 1e3;
        break;
      }
      case GAP_TOPIC:
        this.#tell('gap', `the recorder lost records (${contentOf(message, gapSchema)?.cause ?? 'unknown'})`);
    }
  }

  #takeCycle(timeS: number, decision: Cycle['decision'], outcome: Cycle['outcome']): void {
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

  #beginFlight(startS: number, originUnixMs?: number): Flight {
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
