import { UsageError } from '../../schema/usage-error.js';
import { DataflashParser, isDataflash, isSdlog2 } from './dataflash/parser.js';
import { DataflashTextParser, isDataflashText } from './dataflash/text.js';
import type { Emit, LogEntry, RecordParser, Selection } from './entry.js';
import { fileBytes, type FileOptions } from './file-bytes.js';
import { RecordCutter } from './records.js';
import { isTlog, isUnstampedMavlink, tlogParser } from './tlog.js';
import { ULOG_MAGIC, UlogParser } from './ulog/parser.js';

const HEAD_BYTES = 1 << 16;

const PARSERS = {
  tlog: tlogParser,
  ulog: (emit, selection) => new UlogParser(emit, selection),
  dataflash: (emit, selection) => new DataflashParser(emit, selection),
  dataflash_text: (emit, selection) => new DataflashTextParser(emit, selection),
} satisfies Record<string, (emit: Emit, selection: Selection) => RecordParser>;

/** `mcap` is recognised here, but record/ reads it. */
export type LogFormat = keyof typeof PARSERS | 'mcap';

/** @throws UsageError, with the cause alone, if the content is no flight log. */
export async function formatOf(path: string, sizeBytes: number): Promise<LogFormat> {
  let packing: string | undefined;
  let head = Buffer.alloc(0);
  for await (const block of fileBytes(path, { sizeBytes, onGzip: () => (packing = 'gzip') })) {
    head = Buffer.concat([head, block]);
    if (head.length >= HEAD_BYTES) break;
  }
  const startsWith = (magic: string) => head.toString('latin1', 0, magic.length) === magic;

  if (head.length === 0) throw new UsageError(sizeBytes === 0 ? 'it is empty' : 'it unpacks to nothing');
  if (startsWith('\x89MCAP')) {
    if (packing) throw new UsageError('it is a gzipped MCAP file; unpack it first');
    return 'mcap';
  }
  if (startsWith(ULOG_MAGIC)) return 'ulog';
  if (startsWith('ULogEnc')) throw new UsageError('it is an encrypted ULog; decrypt it first');
  if (startsWith('PK\x03\x04')) throw new UsageError('it is a zip archive; unpack the log first');
  if (startsWith('version https://git-lfs'))
    throw new UsageError('it is a Git LFS pointer; run git lfs pull');
  if (isTlog(head)) return 'tlog';
  if (isSdlog2(head))
    throw new UsageError(
      "it is in PX4's old sdlog2 format (.px4log), which is not read; give a ULog or a tlog",
    );
  if (isDataflash(head)) return 'dataflash';
  if (isDataflashText(head)) return 'dataflash_text';
  if (isUnstampedMavlink(head)) throw new UsageError('it is MAVLink with no time stamps; give the .tlog');
  throw new UsageError('it is not a flight log (tlog, PX4 ULog, ArduPilot DataFlash or baudguard MCAP)');
}

type ReadOptions = Pick<FileOptions, 'sizeBytes' | 'onProgress'> & Selection;

/** A log's entries, in batches and in bounded memory, whether it is whole, cut or damaged. */
export async function* readEntries(
  path: string,
  format: keyof typeof PARSERS,
  options: ReadOptions,
): AsyncGenerator<LogEntry[], void> {
  const entries: LogEntry[] = [];
  const emit: Emit = (entry) => entries.push(entry);
  const cutter = new RecordCutter(PARSERS[format](emit, options), emit);
  const onWarning = (message: string) => emit({ type: 'warning', message });
  for await (const block of fileBytes(path, { ...options, onWarning })) {
    cutter.push(block);
    yield entries.splice(0);
  }
  cutter.end();
  yield entries;
}
