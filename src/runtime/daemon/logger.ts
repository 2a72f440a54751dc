import { isatty } from 'node:tty';
import pino, { type Logger } from 'pino';
import type { Config } from '../../schema/config.js';

const STDOUT = 1;
/** What may wait for a slow reader. Newer lines are dropped, and counted. */
const MAX_QUEUED_BYTES = 1 << 20;

/** Logs to standard output without ever making the caller wait: JSON lines, or plain ones on a terminal. */
export function createLogger(level: Config['log_level']): Logger {
  const destination = pino.destination({ dest: STDOUT, sync: false, maxLength: MAX_QUEUED_BYTES });
  const logger = pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: isatty(STDOUT) ? { streamWrite: plainLine } : {},
    },
    destination,
  );

  let droppedLines = 0;
  destination.on('drop', () => (droppedLines += 1));
  destination.on('drain', () => {
    const count = droppedLines;
    droppedLines = 0;
    if (count > 0) logger.warn({ code: 'log_lines_dropped' }, `dropped ${count} log lines: a slow reader`);
  });
  // A full disk or a closed terminal must not end a flight, and leaves nowhere to tell of it.
  destination.on('error', () => undefined);
  return logger;
}

function plainLine(json: string): string {
  const line = JSON.parse(json) as { time: string; level: string; msg: string; err?: { stack: string } };
  const time = new Date(line.time).toTimeString().slice(0, 8);
  return `${time} ${line.level.padEnd(5)} ${line.msg}\n${line.err ? `${line.err.stack}\n` : ''}`;
}
