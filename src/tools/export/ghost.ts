import { z } from 'zod';
import { contentOf } from '../../record/json.js';
import { lossMetadata } from '../../record/loss.js';
import type { LogMessage } from '../../record/message.js';
import { readEntries } from '../../record/reader.js';
import { loadZstd } from '../../record/zstd.js';
import { TOPIC_SCHEMAS } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';
import type { LogReport } from '../../verify/report.js';
import * as ghost from './ghost-records.js';
import { EXPORT_LIBRARY, writerInto } from './mcap-output.js';

/** The largest `baud.max_history`. */
const MAX_HISTORY = 1024;

const SCHEMA_NAMES = {
  // Ghost's outcome holds a predicted and an actual pose. Ours has none, so it keeps its own schema.
  '/predictions/outcomes': 'baudguard.predictions.outcomes',
  '/self_assessment/calibrated': 'project_ghost.core.feedback.types.CalibratedSelfAssessment',
  '/decisions': 'project_ghost.core.decisions.types.DecisionRationale',
  '/actuations': 'project_ghost.core.actuation.types.ActuationDirective',
};

const thresholdsSchema = z
  .object({ config: z.object({ level: ghost.sigmaLimitsSchema }) })
  .transform(({ config }) => ghost.ghostThresholds(config.level));
type Thresholds = z.infer<typeof thresholdsSchema>;

/** The cycles of one of our logs, as an MCAP file that Ghost's verifier reads. */
export async function* ghostLogOf(path: string, source: LogReport): AsyncGenerator<Uint8Array> {
  if (source.sealed === 'broken')
    throw refusal(path, "its seal is broken, which Ghost's verifier would not see");
  const written: Uint8Array[] = [];
  const writer = writerInto(written, await loadZstd());
  await writer.start({ profile: '', library: EXPORT_LIBRARY });
  await writer.addMetadata({ name: 'baudguard.source', metadata: provenance(source) });
  const channelIds = new Map<string, number>();
  for (const [topic, name] of Object.entries(SCHEMA_NAMES)) {
    const schemaId = await writer.registerSchema({ name, encoding: '', data: new Uint8Array() });
    const channel = { topic, schemaId, messageEncoding: 'json', metadata: new Map<string, string>() };
    channelIds.set(topic, await writer.registerChannel(channel));
  }

  const translator = new Translator(path, source);
  for await (const entries of readEntries(path, ['opening', 'message', 'loss'])) {
    for (const entry of entries) {
      if (entry.type === 'opening') translator.takeOpening(entry.message);
      if (entry.type === 'loss' && entry.cause !== 'gap') await writer.addMetadata(lossMetadata(entry.cause));
      const channelId = entry.type === 'message' ? channelIds.get(entry.message.topic) : undefined;
      if (entry.type !== 'message' || channelId === undefined) continue;
      const data = Buffer.from(JSON.stringify(translator.translate(entry.message)));
      const { timeNs } = entry.message;
      await writer.addMessage({ channelId, sequence: 0, logTime: timeNs, publishTime: timeNs, data });
    }
    yield* written.splice(0);
  }
  translator.requireOpening();
  await writer.end();
  yield* written;
}

function provenance(source: LogReport): Map<string, string> {
  const { mcap_sha256, verdict, complete, sealed, enforced, baud_version } = source;
  const facts = { mcap_sha256, verdict, complete, sealed, enforced, baud_version };
  return new Map(Object.entries(facts).map(([name, value]) => [name, String(value)]));
}

function refusal(path: string, cause: string): UsageError {
  return new UsageError(`cannot write ${path} in Ghost's format: ${cause}`);
}

/** Record by record, so that one that is missing or doubled stays so. */
class Translator {
  readonly #path: string;
  readonly #recent: ghost.Outcome[] = [];
  readonly #keptBaud: boolean;
  #thresholds: Thresholds | undefined;

  constructor(path: string, source: LogReport) {
    this.#path = path;
    this.#keptBaud = source.properties[source.baud_version]?.violation_count === 0;
  }

  takeOpening(message: LogMessage): void {
    this.#thresholds ??= this.#parse(message, thresholdsSchema);
  }

  requireOpening(): Thresholds {
    if (this.#thresholds) return this.#thresholds;
    throw refusal(this.#path, "it does not begin as baudguard's flight records do");
  }

  translate(message: LogMessage): object {
    const thresholds = this.requireOpening();
    switch (message.topic) {
      case '/predictions/outcomes': {
        const outcome = this.#parse(message, TOPIC_SCHEMAS[message.topic]);
        if (this.#recent.push(outcome) > MAX_HISTORY) this.#recent.shift();
        return outcome;
      }
      case '/self_assessment/calibrated': {
        const assessment = this.#parse(message, TOPIC_SCHEMAS[message.topic]);
        return ghost.ghostAssessment(assessment, thresholds, this.#recent);
      }
      case '/decisions':
        return ghost.ghostDecision(this.#parse(message, TOPIC_SCHEMAS[message.topic]));
      default: {
        const directive = ghost.ghostActuation(
          this.#parse(message, TOPIC_SCHEMAS['/actuations']),
          this.#keptBaud,
        );
        if (directive) return directive;
        throw refusal(this.#path, `Ghost has no shape for the command at ${String(message.timeNs)} ns`);
      }
    }
  }

  #parse<T>(message: LogMessage, schema: z.ZodType<T>): T {
    const content = contentOf(message, schema);
    if (content !== undefined) return content;
    throw refusal(this.#path, `the record on ${message.topic} at ${String(message.timeNs)} ns is not valid`);
  }
}
