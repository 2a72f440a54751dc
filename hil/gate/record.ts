// A worker is one bundle, which can't hold the recorder. So it leaves the kernel's records in a file, for this.
import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { deserialize } from 'node:v8';
import { Kernel } from '../../src/kernel/kernel.js';
import { FlightLog } from '../../src/record/flight-log.js';
import type { Config } from '../../src/schema/config.js';
import type { LogRecord } from '../../src/schema/records.js';
import { demoKey } from '../../src/tools/demo/key.js';
import { verifyLog } from '../../src/verify/verify.js';
import { LINKS } from '../lockstep/flight.js';
import type { Row } from './rows.js';

/** Its folder is kept only if the record does not hold. */
export async function verifyRecords(file: string): Promise<Row> {
  const { config, records } = deserialize(readFileSync(file)) as { config: Config; records: LogRecord[] };
  const [directory, snapshot] = [dirname(file), new Kernel(config, LINKS).snapshot()];
  const log = await FlightLog.open({
    directory,
    config,
    key: demoKey(),
    links: LINKS,
    snapshot,
    onProblem: console.error,
  });
  for (const record of records) log.write(record);
  await log.close();
  const { verdict } = await verifyLog(log.path);
  const ok = verdict === 'holds';
  if (ok) rmSync(directory, { recursive: true });
  return { what: 'verify', found: ok ? verdict : `${verdict}: ${log.path}`, ok };
}
