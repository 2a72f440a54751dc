import { cautions, versionNote } from '../tools/export/describe.js';
import { chooseFormat, exportLog } from '../tools/export/export.js';
import { LAYOUT_PATH } from '../tools/export/foxglove/foxglove.js';

export interface ExportFlags {
  format: string;
  out: string;
}

/** `baudguard export`. It exits 0 once the file is written, whatever is wrong with the record. */
export async function runExport(file: string, flags: ExportFlags): Promise<number> {
  const format = chooseFormat(flags.format);
  const { path, source, isOpen } = await exportLog(file, format, flags.out);
  const layout = format === 'foxglove' ? [`In Foxglove, import the layout ${LAYOUT_PATH}`] : [];
  const version = format === 'ghost' ? [versionNote(source)] : [];
  const lines = [
    `Wrote ${path}`,
    ...[...cautions(source, format, isOpen), ...version, ...layout].map((line) => `  ${line}`),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
  return 0;
}
