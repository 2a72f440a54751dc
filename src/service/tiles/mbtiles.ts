// An MBTiles file: an SQLite database of a map's images. Every call blocks.
import { statSync } from 'node:fs';
import Libsql from 'libsql';
import { errorCode, errorText } from '../../record/error-text.js';

const SIGNATURES = { 'image/png': '\x89PNG', 'image/jpeg': '\xff\xd8\xff', 'image/webp': 'RIFF' };

export interface Tile {
  type: string;
  bytes: Uint8Array;
}

export interface TileSet {
  minZoom: number;
  maxZoom: number;
  attribution: string;
}

function tileIn(row: unknown): Tile | undefined {
  const data = (row as { tile_data?: unknown } | undefined)?.tile_data;
  if (!(data instanceof ArrayBuffer)) return undefined;
  const head = Buffer.from(data).toString('latin1', 0, 4);
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => head.startsWith(signature)) ?? [];
  return type === undefined ? undefined : { type, bytes: new Uint8Array(data) };
}

export class Mbtiles {
  readonly set: TileSet;
  readonly #connection: Libsql.Database;
  readonly #select: Libsql.Statement;

  /** @throws with the cause, for a person. */
  constructor(path: string) {
    try {
      // SQLite would make a file that is missing.
      if (!statSync(path).isFile()) throw new Error('it is not a file');
      this.#connection = new Libsql(path, { timeout: 0 });
    } catch (error) {
      throw new Error(errorText(error), { cause: error });
    }
    try {
      this.#select = this.#connection.prepare(
        'SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?',
      );
      this.set = this.#describe();
    } catch (error) {
      this.#connection.close();
      throw errorCode(error) === undefined
        ? error
        : new Error(`it is not an MBTiles file (${errorText(error)})`);
    }
  }

  /** As on the web, `y` counts from the north. The file counts from the south. */
  tile(zoom: number, x: number, y: number): Tile | undefined {
    return tileIn(this.#select.all([zoom, x, 2 ** zoom - 1 - y])[0]);
  }

  #describe(): TileSet {
    const first = (sql: string) =>
      this.#connection.prepare(sql).all()[0] as Record<string, unknown> | undefined;
    const zoom = (end: 'min' | 'max') => Number(first(`SELECT ${end}(zoom_level) AS zoom FROM tiles`)?.zoom);
    const sample = first('SELECT tile_data FROM tiles LIMIT 1');
    if (!sample) throw new Error('it holds no tiles');
    if (!tileIn(sample))
      throw new Error('its tiles are not PNG, JPEG or WebP images; export the map as raster tiles');
    const credit = first("SELECT value FROM metadata WHERE name = 'attribution'")?.value;
    // It is HTML by custom, and is shown as text.
    const attribution =
      typeof credit === 'string' ? credit.replace(/<[^>]*>/g, '').replaceAll('&copy;', '©') : '';
    return { minZoom: zoom('min'), maxZoom: zoom('max'), attribution };
  }
}
