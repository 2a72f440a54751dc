import { z } from 'zod';
import { Kernel } from '../../kernel/kernel.js';
import { errorText } from '../../record/error-text.js';
import { GAP_TOPIC, LIBRARY, OPENING_TOPIC, SEAL_TOPIC, openingSchema } from '../../record/format.js';
import { FRAMES_TOPIC, framesIn } from '../../record/frames.js';
import { kernelVersion } from '../../record/kernel-version.js';
import { readMcap } from '../../record/mcap-reader.js';
import type { LogMessage, ReadEvent } from '../../record/mcap-reader.js';
import { configSchema } from '../../schema/config.js';
import { profileSchema } from '../../schema/profile.js';
import { type GovernanceInput, RECORD_FORMAT_VERSION, TOPIC_SCHEMAS } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';
import { Comparison, valueOf } from './comparison.js';
import { noCounts } from './result.js';
import type { Entry, ReplayResult } from './result.js';

const versionPart = openingSchema.pick({ format_version: true });
const originPart = openingSchema.pick({ package_version: true, kernel_version: true, analysis: true });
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
 * @throws UsageError if the file can't be read, is not a record of ours, or is of a newer format.
 */
export async function replayLog(path: string): Promise<ReplayResult> {
  const replay = new Replay(path);
  for await (const event of readMcap(path)) {
    if (event.type === 'end') return replay.finish(event);
    replay.take(event);
  }
  throw new Error('the reading has no end');
}

/** As the kernel got it: parsing would put the keys in the schema's order, and trim its texts. */
function inputIn(entry: Entry): GovernanceInput {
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

  take(event: Exclude<ReadEvent, { type: 'end' }>): void {
    if (event.type === 'header') this.#seemsForeign = event.library !== LIBRARY;
    if (event.type === 'damage' && !this.#isOver) {
      this.#obstacle = `the file is damaged at byte ${event.offset}: ${event.reason}`;
    }
    if (event.type !== 'messages') return;
    const isFirstChunk = !this.#comparison;
    for (const message of event.messages) {
      if (this.#isOver) return;
      // A file that follows a failed write opens with that loss, and with the state as it was after it.
      if (isFirstChunk && message.topic === GAP_TOPIC) continue;
      if (this.#comparison) this.#compare(this.#comparison, message);
      else this.#open(message);
    }
  }

  finish({ truncated, seal }: Extract<ReadEvent, { type: 'end' }>): ReplayResult {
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

  #open({ topic, data }: LogMessage): void {
    const opening = topic === OPENING_TOPIC ? valueOf({ json: data.toString() }) : undefined;
    const version = versionPart.safeParse(opening).data?.format_version ?? 0;
    if (version > RECORD_FORMAT_VERSION) {
      throw new UsageError(
        `cannot replay ${this.#path}: its format is version ${version}; upgrade baudguard`,
      );
    }
    const origin = originPart.safeParse(opening).data;
    if (!origin) {
      this.#obstacle = "the log lacks its opening, which holds the kernel's state";
      return;
    }
    this.#seemsForeign = false;
    if (origin.analysis) {
      this.#obstacle = 'it is an analysis, which does not hold its inputs; run analyze on the original again';
      return;
    }
    if (origin.kernel_version !== kernelVersion()) {
      const recorded = `${origin.kernel_version} (baudguard ${origin.package_version})`;
      this.#otherKernel = { recorded, running: kernelVersion() };
    }
    try {
      const { config, profile, links, kernel_snapshot: snapshot } = settingPart.parse(opening);
      this.#comparison = new Comparison(
        new Kernel(config, links, { profile: profile ?? undefined, snapshot }),
      );
      this.#monitor = config.monitor;
    } catch {
      this.#obstacle = "this kernel cannot take the log's config, profile or state";
    }
  }

  #compare(comparison: Comparison, message: LogMessage): void {
    const timeNs = Number(message.timeNs);
    const at = () => `at ${(timeNs / 1e9).toFixed(3)} s`;
    if (message.topic === SEAL_TOPIC) return;
    if (message.topic === GAP_TOPIC) {
      this.#obstacle = `records were lost ${at()}, and the kernel's state with them`;
      return;
    }
    try {
      this.#feed(comparison, message);
    } catch (error) {
      const cause =
        this.#otherKernel === undefined ? errorText(error) : "this kernel cannot use the other's state";
      this.#obstacle = `the record on ${message.topic} ${at()} cannot be replayed: ${cause}`;
    }
  }

  #feed(comparison: Comparison, message: LogMessage): void {
    const { topic } = message;
    if (topic === FRAMES_TOPIC) {
      const frames = framesIn(message);
      if (!frames) throw new Error('it is malformed');
      for (const frame of frames) if (!comparison.difference) comparison.takeFrame(frame);
      return;
    }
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
