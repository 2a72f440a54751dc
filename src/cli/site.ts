// `baudguard site`. A new site takes effect on a running guard at once.
import { Document, visit } from 'yaml';
import { readSiteFile } from '../runtime/site-file/site-file.js';
import { fencesOf } from '../schema/readings.js';
import { currentSite, setSite } from '../service/ledger/site.js';
import { counted } from '../wording/figures.js';
import { type LedgerFlags, printJson, printTable, withLedger } from './ledger-command.js';

const SETTINGS = { new: 'is in force', again: 'was in force already', back: 'is in force again' };

export async function setSiteFrom(file: string, flags: LedgerFlags): Promise<void> {
  const { areas, leftOut } = await readSiteFile(file);
  const [setting, site] = withLedger(
    flags,
    'create',
    (database) => [setSite(database, areas), currentSite(database)] as const,
  );
  const fence = fencesOf(areas).length > 0 ? 'a fence' : 'no fence';
  printTable([
    ...leftOut.map((what) => [`left out: ${what}`]),
    [
      `site version ${site?.version ?? '?'} ${SETTINGS[setting]}: ${fence} and ${counted(areas.prohibited_zones.length, 'zone')}`,
    ],
  ]);
}

/** As YAML that `site set` reads back. */
export function showSite(flags: LedgerFlags): void {
  const site = withLedger(flags, 'read', currentSite);
  if (flags.json) {
    printJson(site ?? null);
    return;
  }
  if (!site) {
    printTable([['no site is set in this state folder; set one with baudguard site set FILE']]);
    return;
  }
  const { version, set_at, ...areas } = site;
  const document = new Document(areas);
  document.commentBefore = ` Site version ${version}, set at ${set_at}. Places are [latitude, longitude].`;
  visit(document, {
    Seq(_, list) {
      list.flow = typeof list.get(0) === 'number';
    },
  });
  printTable(
    document
      .toString()
      .trimEnd()
      .split('\n')
      .map((line) => [line]),
  );
}
