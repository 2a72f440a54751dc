import { auditFleet } from '../tools/audit/audit.js';
import { describeAudit } from '../tools/audit/describe.js';
import { UsageError } from '../schema/usage-error.js';
import { Progress } from './progress.js';

export interface AuditFlags {
  json?: boolean;
  parquet?: string;
}

/** `baudguard audit`. It exits 0 whatever it finds. */
export async function runAudit(folder: string, { json, parquet }: AuditFlags): Promise<number> {
  if (parquet === '') throw new UsageError('--parquet needs a folder');
  const progress = new Progress('Auditing');
  const onProgress = (fraction: number) => progress.show(fraction);
  const report = await auditFleet(folder, { parquetDirectory: parquet, onProgress }).finally(() =>
    progress.clear(),
  );
  const wrote = parquet === undefined ? '' : `\n\nWrote the tables flights, cycles and flows in ${parquet}`;
  process.stdout.write(`${json ? JSON.stringify(report, undefined, 2) : describeAudit(report) + wrote}\n`);
  return 0;
}
