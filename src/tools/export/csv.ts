// One row for each cycle. The columns are public: add to them, never rename them.
import type { EntryOf, LoggedCycle, LoggedFlow, LoggedLocation, LoggedOrder } from '../../record/entries.js';
import { readEntries } from '../../record/reader.js';
import { UsageError } from '../../schema/usage-error.js';

const SHOWN = ['cycle', 'frame', 'notice', 'location', 'loss', 'flow', 'order'] as const;
/** Without it Excel reads UTF-8 as Latin-1. */
const BYTE_ORDER_MARK = '\uFEFF';
const MAX_CHANNELS = 256;
/** A spreadsheet's cell holds 32,767 characters. */
const MAX_CELL_LENGTH = 30_000;
/** A location is recorded twice a second. An older one would show a moving vehicle as still. */
const MAX_LOCATION_AGE_S = 1.5;

type Cell = string | number | boolean | null | undefined;

/** A cycle, with what happened since the one before. Only the last row can lack a cycle. */
interface Row {
  timeS: number;
  cycle: LoggedCycle | undefined;
  location: LoggedLocation | undefined;
  refusals: number;
  notices: string;
  losses: string;
  flows: string;
  justifications: string;
  orders: string;
}

const COLUMNS: Record<string, (row: Row) => Cell> = {
  cycle: ({ cycle }) => cycle?.index,
  time_s: ({ timeS }) => timeS,
  holder: ({ cycle }) => cycle?.situation.holder,
  decision: ({ cycle }) => cycle?.actuation?.decision.kind,
  decision_reason: ({ cycle }) => cycle?.actuation?.decision.reason,
  level: ({ cycle }) => cycle?.assessment.adjusted_overall_level,
  raw_level: ({ cycle }) => cycle?.assessment.raw_assessment.overall_level,
  raw_level_reason: ({ cycle }) => cycle?.assessment.raw_assessment.reason,
  outcomes: ({ cycle }) => cycle?.assessment.calibration_history.outcomes_considered,
  bad_outcomes: ({ cycle }) => {
    const history = cycle?.assessment.calibration_history;
    return history && history.count_beyond_3_std + history.count_beyond_5_std;
  },
  latch: ({ cycle }) => cycle?.situation.latch,
  command: ({ cycle }) => (cycle?.actuation?.actuator_command ? cycle.actuation.reason : undefined),
  thrust: ({ cycle }) => cycle?.actuation?.actuator_command?.thrust_normalized,
  mode_request: ({ cycle }) => cycle?.actuation?.mode_request,
  armed: ({ cycle }) => cycle?.situation.vehicle?.armed,
  mode: ({ cycle }) => cycle?.situation.vehicle?.mode,
  landed_state: ({ cycle }) => cycle?.situation.vehicle?.landed_state,
  height_m: ({ cycle }) => cycle?.situation.vehicle?.height_m,
  latitude_deg: ({ location }) => location?.latitude,
  longitude_deg: ({ location }) => location?.longitude,
  altitude_amsl_m: ({ location }) => location?.altitude,
  frames_refused: ({ refusals }) => refusals,
  notices: ({ notices }) => notices,
  missing: ({ losses }) => losses,
  flows: ({ flows }) => flows,
  justifications: ({ justifications }) => justifications,
  orders: ({ orders }) => orders,
};

export async function* csvOf(path: string): AsyncGenerator<string> {
  const channels = await channelsIn(path);
  const columns = Object.values(COLUMNS);
  const spell = (row: Row) => {
    const scores = new Map(Object.entries(row.cycle?.scores ?? {}));
    return line([...columns.map((column) => column(row)), ...channels.map((name) => scores.get(name))]);
  };

  yield BYTE_ORDER_MARK + line([...Object.keys(COLUMNS), ...channels.map((name) => `score_${name}`)]);
  const rows = new Rows();
  for await (const entries of readEntries(path, SHOWN)) {
    yield entries
      .flatMap((entry) => rows.take(entry) ?? [])
      .map(spell)
      .join('');
  }
  if (rows.rest) yield spell(rows.rest);
}

async function channelsIn(path: string): Promise<string[]> {
  const channels = new Set<string>();
  for await (const entries of readEntries(path, ['cycle'])) {
    for (const { cycle } of entries) for (const name of Object.keys(cycle.scores)) channels.add(name);
    if (channels.size > MAX_CHANNELS) throw new UsageError(`${path} has over ${MAX_CHANNELS} channels`);
  }
  return [...channels].sort();
}

const blankRow = (): Row => ({
  timeS: 0,
  cycle: undefined,
  location: undefined,
  refusals: 0,
  notices: '',
  losses: '',
  flows: '',
  justifications: '',
  orders: '',
});

class Rows {
  #row = blankRow();
  #fix: { timeS: number; location: LoggedLocation } | undefined;

  /** What came after the last cycle, if that is anything to tell. */
  get rest(): Row | undefined {
    const { refusals, notices, losses, flows, orders } = this.#row;
    return refusals > 0 || notices + losses + flows + orders !== '' ? this.#row : undefined;
  }

  /** Returns the row that `entry` completes. */
  take(entry: EntryOf<(typeof SHOWN)[number]>): Row | undefined {
    const row = this.#row;
    row.timeS = entry.timeS;
    if (entry.type === 'location') this.#fix = entry;
    if (entry.type === 'frame' && entry.frame.verdict === 'refused') row.refusals++;
    if (entry.type === 'notice') row.notices = joined(row.notices, entry.notice.message);
    if (entry.type === 'loss') row.losses = joined(row.losses, entry.message);
    if (entry.type === 'order') row.orders = joined(row.orders, orderText(entry.order));
    if (entry.type === 'flow') {
      row.flows = joined(row.flows, flowText(entry.flow));
      row.justifications = joined(row.justifications, entry.flow.proposal?.justification ?? '');
    }
    if (entry.type !== 'cycle') return undefined;

    row.cycle = entry.cycle;
    if (this.#fix && entry.timeS - this.#fix.timeS <= MAX_LOCATION_AGE_S) row.location = this.#fix.location;
    this.#row = blankRow();
    return row;
  }
}

function flowText({ agent_id: agent, action, source, state, reasons, ruling, dfid }: LoggedFlow): string {
  const ruled = ruling ? [`after ${ruling.ruling} by ${ruling.operator}`] : [];
  return [
    agent,
    action?.type ?? source,
    state,
    ...reasons.map(({ code }) => code),
    ...ruled,
    `(${dfid})`,
  ].join(' ');
}

function orderText({ operator, order: { command, agent_id: agent }, state }: LoggedOrder): string {
  return `${command}${agent === undefined ? '' : ` ${agent}`} by ${operator} (${state.replace('_', ' ')})`;
}

function joined(texts: string, text: string): string {
  return (texts === '' ? text : `${texts} | ${text}`).slice(0, MAX_CELL_LENGTH);
}

function line(cells: readonly Cell[]): string {
  return `${cells.map(field).join(',')}\r\n`;
}

/**
 * A spreadsheet runs a cell that starts like a formula and turns `007` or `1-2` into a number or a date, so
 * text that doesn't start with a letter gets an apostrophe. Where the list separator is `;` it ignores our
 * quotes and starts a cell after each one, so a formula's sign gets an apostrophe there too.
 */
function field(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = cell
    .slice(0, MAX_CELL_LENGTH)
    .replace(/\p{Cc}/gu, ' ')
    .replace(/^(?=\P{L})|(?<=;)(?=[ "]*[=+\-@])/gu, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
