import { z } from 'zod';
import { Kernel } from '../../kernel/kernel.js';
import type { EntryOf } from '../../record/entries.js';
import { errorText } from '../../record/error-text.js';
import { LIBRARY, RECORD_FORMAT_VERSION, FRAMES_TOPIC } from '../../record/format.js';
import { kernelVersion } from '../../record/kernel-version.js';
import type { LogMessage } from '../../record/message.js';
import { readEntries } from '../../record/reader.js';
import { configSchema } from '../../schema/config.js';
import { profileSchema } from '../../schema/profile.js';
import { type GovernanceInput, TOPIC_SCHEMAS } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';
import { Comparison, valueOf } from './comparison.js';
import { noCounts } from './result.js';
import type { SpelledRecord, ReplayResult } from './result.js';

const READ = ['header', 'opening', 'frame', 'message', 'loss', 'malformed', 'end'] as const;
type Input = EntryOf<Exclude<(typeof READ)[number], 'header' | 'end'>>;

const settingPart = z.object({
  config: configSchema,
  profile: profileSchema.nullable(),
  links: z.array(z.object({ id: z.string(), role: z.enum(['autopilot', 'agent', 'operator']) })),
  kernel_snapshot: z.string(),
});
const decisionPart = z.object({ cycle: z.int(), trigger: z.string() });
/** The one notice that the daemon writes, and not the kernel. */
const kernelFault = z.object({ code: z.literal('kernel_fault') });

/**
 * Feeds a flight record's inputs to this kernel, and compares all that comes out with the record.
 *
 * @throws UsageError if the file can't be read, is not a record of ours, or is of a format that is not read.
 */
export async function replayLog(path: string): Promise<ReplayResult> {
  const replay = new Replay(path);
  for await (const entries of readEntries(path, READ)) {
    // A file that follows a failed write opens with that loss, and with the state as it was after it.
    const isFirstChunk = entries[0]?.type === 'opening';
    for (const entry of entries) {
      if (entry.type === 'end') return replay.finish(entry);
      if (entry.type !== 'loss' || entry.cause === 'damage' || (entry.cause === 'gap' && !isFirstChunk))
        replay.take(entry);
    }
  }
  throw new Error('the reading has no end');
}

/** As the kernel got it: parsing would put the keys in the schema's order, and trim its texts. */
function inputIn(entry: SpelledRecord): GovernanceInput {
  const input = valueOf(entry);
  if (!TOPIC_SCHEMAS['/governance/inputs'].safeParse(input).success) throw new Error('it is malformed');
  return input as GovernanceInput;
}

class Replay {
  readonly #path: string;
  #comparison: Comparison | undefined;
  #obstacle: string | undefined;
  #otherKernel: ReplayResult['otherKernel'];
  #kernelFaulted = false;
  #monitor = false;
  /** A tool that rewrites a record of ours puts its own name in the header, but keeps the opening or seals. */
  #seemsForeign = false;

  constructor(path: string) {
    this.#path = path;
  }

  /** After a difference or an obstacle, the rest is read only for its seals. */
  get #isOver(): boolean {
    return this.#obstacle !== undefined || this.#comparison?.difference !== undefined;
  }

  take(entry: Input | EntryOf<'header'>): void {
    if (this.#isOver) return;
    if (entry.type === 'header') this.#seemsForeign = entry.library !== LIBRARY;
    else if (entry.type === 'loss' && entry.cause === 'damage') this.#obstacle = entry.message;
    else if (this.#comparison) this.#compare(this.#comparison, entry);
    else if (entry.type === 'opening') this.#open(entry);
    else this.#obstacle = "the log lacks its opening, which holds the kernel's state";
  }

  finish({ truncated, seal }: EntryOf<'end'>): ReplayResult {
    if (this.#seemsForeign && seal.status === 'absent') {
      throw new UsageError(`cannot replay ${this.#path}: baudguard did not record it`);
    }
    // A cut may fall between two records of one step.
    if (!this.#isOver && !truncated) this.#comparison?.end();
    const { counts = noCounts(), difference } = this.#comparison ?? {};
    if (!this.#isOver && counts.records === 0) this.#obstacle = 'the log holds nothing to replay';

    const isExcused = this.#otherKernel !== undefined || this.#kernelFaulted;
    const differs = seal.status === 'broken' || (difference !== undefined && !isExcused);
    return {
      verdict: differs ? 'differs' : this.#isOver ? 'inconclusive' : 'same',
      counts,
      difference,
      obstacle: this.#obstacle,
      otherKernel: this.#otherKernel,
      kernelFaulted: this.#kernelFaulted,
      monitor: this.#monitor,
      truncated,
      seal,
    };
  }

  #open({ opening: origin, message }: EntryOf<'opening'>): void {
    this.#seemsForeign = false;
    if (origin.analysis) {
      this.#obstacle = 'it is an analysis, which does not hold its inputs; run analyze on the original again';
      return;
    }
    if (origin.kernel_version !== kernelVersion()) {
      const recorded = `${origin.kernel_version} (baudguard ${origin.package_version})`;
      this.#otherKernel = { recorded, running: kernelVersion() };
    }
    if (origin.format_version < RECORD_FORMAT_VERSION) {
      const release = `baudguard ${origin.package_version} with kernel ${origin.kernel_version}`;
      this.#obstacle = `it is of record format ${origin.format_version}, and needs the release that made it: ${release}`;
      return;
    }
    try {
      const opening = valueOf({ json: message.data.toString() });
      const { config, profile, links, kernel_snapshot: snapshot } = settingPart.parse(opening);
      this.#comparison = new Comparison(
        new Kernel(config, links, { profile: profile ?? undefined, snapshot }),
      );
      this.#monitor = config.monitor;
    } catch {
      this.#obstacle = "this kernel cannot take the log's config, profile or state";
    }
  }

  #compare(comparison: Comparison, entry: Input): void {
    const at = () => `at ${entry.timeS.toFixed(3)} s`;
    if (entry.type === 'loss') {
      this.#obstacle = `records were lost ${at()}, and the kernel's state with them`;
      return;
    }
    try {
      if (entry.type === 'malformed') throw new Error('it is malformed');
      if (entry.type === 'frame') comparison.takeFrame(entry.frame);
      else this.#feed(comparison, entry.message);
    } catch (error) {
      const topic =
        entry.type === 'frame' ? FRAMES_TOPIC : ('message' in entry ? entry.message : entry).topic;
      const cause =
        this.#otherKernel === undefined ? errorText(error) : "this kernel cannot use the other's state";
      this.#obstacle = `the record on ${topic} ${at()} cannot be replayed: ${cause}`;
    }
  }

  #feed(comparison: Comparison, message: LogMessage): void {
    const { topic } = message;
    const entry = { timeNs: Number(message.timeNs), topic, json: message.data.toString() };
    const decision = topic === '/decisions' ? decisionPart.safeParse(valueOf(entry)).data : undefined;
    if (decision) comparison.takeDecision(entry, decision);
    else if (topic === '/host') comparison.takeHostEvent(entry, TOPIC_SCHEMAS[topic].parse(valueOf(entry)));
    else if (topic === '/governance/inputs') comparison.takeInput(entry, inputIn(entry));
    else if (topic === '/notices' && kernelFault.safeParse(valueOf(entry)).success)
      this.#kernelFaulted = true;
    else comparison.takeOther(entry);
  }
}
