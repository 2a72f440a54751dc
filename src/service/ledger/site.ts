// The site: every version of it, and which of them is in force.
import { isDeepStrictEqual } from 'node:util';
import type { Site, SiteAreas } from '../../schema/site.js';
import type { Database } from './database.js';
import type { Registration } from './registry.js';

interface Row {
  version: number;
  set_at: string;
  areas: string;
}

const areasIn = ({ areas }: Row) => JSON.parse(areas) as SiteAreas;
const siteIn = (row: Row): Site => ({ version: row.version, set_at: row.set_at, ...areasIn(row) });

export function currentSite(database: Database): Site | undefined {
  return database.all<Row>('SELECT version, set_at, areas FROM sites WHERE is_current').map(siteIn)[0];
}

/** Puts these areas in force, under the version that they had before if they had one. Call it inside a transaction. */
export function setSite(database: Database, areas: SiteAreas): Registration {
  const json = JSON.stringify(areas);
  const earlier = database
    .all<Row & { is_current: number }>('SELECT * FROM sites')
    .find((row) => isDeepStrictEqual(areasIn(row), JSON.parse(json)));
  if (earlier?.is_current) return 'again';
  database.run('UPDATE sites SET is_current = (version IS ?)', earlier?.version ?? null);
  if (earlier) return 'back';
  database.run(
    'INSERT INTO sites (set_at, areas, is_current) VALUES (?, ?, 1)',
    new Date().toISOString(),
    json,
  );
  return 'new';
}
