// What the map is drawn on: a grid, and over it any tiles that the config names.
import * as L from 'leaflet';
import type { BaseMap } from '../../../../schema/api.js';
import type { Api } from '../api.js';

export const MAX_ZOOM = 23;
const TILE_PX = 256;
/** Of a browser's six connections, the rest stay free for the status and for a Stop. */
const MAX_TILE_REQUESTS = 2;

/** The look of a square is all in the style sheet. */
export const gridLayer = (): L.GridLayer => L.gridLayer({ className: 'grid', maxZoom: MAX_ZOOM, zIndex: 0 });

/** Tiles from the guard's file. An image's own request could not carry the token. */
class FileTiles extends L.GridLayer {
  readonly #api: Api;
  readonly #lanes = Array.from({ length: MAX_TILE_REQUESTS }, () => Promise.resolve());

  constructor(api: Api, options: L.GridLayerOptions) {
    super(options);
    this.#api = api;
  }

  protected override createTile({ z, x, y }: L.Coords, done: L.DoneCallback): HTMLElement {
    const canvas = Object.assign(document.createElement('canvas'), { width: TILE_PX, height: TILE_PX });
    const draw = async () => {
      // The map may have moved on while it waited.
      if (!canvas.isConnected) return;
      const image = await createImageBitmap(await this.#api.download('tile', `${z}-${x}-${y}`));
      canvas.getContext('2d')?.drawImage(image, 0, 0, TILE_PX, TILE_PX);
      image.close();
    };
    // Where a tile is missing, the grid shows.
    const lane = (this.#lanes.shift() ?? Promise.resolve()).then(draw).catch(() => undefined);
    this.#lanes.push(lane.then(() => done(undefined, canvas)));
    return canvas;
  }
}

export function tileLayer(
  api: Api,
  { url, min_zoom: minZoom, max_zoom: maxNativeZoom }: NonNullable<BaseMap['tiles']>,
): L.GridLayer {
  const options = { minZoom, maxNativeZoom, maxZoom: MAX_ZOOM, zIndex: 1 };
  // Public servers turn away a request that names no referrer.
  return url === null
    ? new FileTiles(api, options)
    : L.tileLayer(url, { ...options, referrerPolicy: 'strict-origin' });
}
