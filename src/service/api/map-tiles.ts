import { MessageChannel } from 'node:worker_threads';
import { Peer } from '../../runtime/threads/peer.js';
import { type Greeting, startThread } from '../../runtime/threads/start.js';
import { within } from '../../runtime/threads/within.js';
import type { BaseMap } from '../../schema/api.js';
import { type Config, isTileServer } from '../../schema/config.js';
import type { Mbtiles, TileSet } from '../tiles/mbtiles.js';
import { ApiError } from './error.js';

/** A browser has six connections, and one must be free for a Stop. So no tile is waited for long. */
const TILE_TIMEOUT_MS = 1000;
/** Where most servers end. The console enlarges the last level. */
const SERVER_MAX_ZOOM = 19;

/** What the console's map is drawn on: nothing, a server that the config names, or a file that is served here. */
export class MapTiles {
  base: BaseMap = { tiles: null, problem: null };
  /** The one outside origin that the console may load images from. */
  readonly origin: string | undefined;
  readonly #reader: Peer<Pick<Mbtiles, 'tile'>> | undefined;

  constructor({ tiles, attribution }: Config['map'], onProblem: (message: string) => void) {
    if (tiles === undefined) return;
    if (isTileServer(tiles)) {
      this.origin = new URL(tiles).origin;
      this.base.tiles = {
        url: tiles,
        min_zoom: 0,
        max_zoom: SERVER_MAX_ZOOM,
        attribution: attribution ?? '',
      };
      return;
    }
    const { port1, port2 } = new MessageChannel();
    const worker = startThread('service/tiles/thread.js', { path: tiles, port: port2 });
    this.#reader = new Peer(port1, {});
    const refuse = (cause: string) => {
      const problem = `cannot use the tile file ${tiles}: ${cause}`;
      if (problem !== this.base.problem) onProblem(problem);
      this.base = { tiles: null, problem };
    };
    this.base.problem = 'the tile file is still being opened';
    worker.on('error', (error) => refuse(error.message));
    worker.on('message', (greeting: Greeting) => {
      if ('refused' in greeting) {
        refuse(greeting.refused);
        return;
      }
      const set = greeting.ready as TileSet;
      const zooms = { min_zoom: set.minZoom, max_zoom: set.maxZoom };
      this.base = {
        tiles: { url: null, ...zooms, attribution: attribution ?? set.attribution },
        problem: null,
      };
    });
  }

  /** @throws ApiError if the file has no such tile, or does not answer. */
  async tile(name: string): Promise<Response> {
    const [, zoom, x, y] = /^(\d{1,2})-(\d{1,9})-(\d{1,9})$/.exec(name) ?? [];
    const peer = this.base.tiles && zoom !== undefined ? this.#reader : undefined;
    const asked = peer?.call('tile', Number(zoom), Number(x), Number(y)) ?? Promise.resolve(undefined);
    const tile = await within(TILE_TIMEOUT_MS, asked).catch((error: unknown) => {
      throw new ApiError('busy', `cannot read the tile file: ${(error as Error).message}`);
    });
    if (!tile) throw new ApiError('not_found', 'no such tile; GET /v1/map says what there is');
    return new Response(tile.bytes, { headers: { 'Content-Type': tile.type } });
  }
}
