import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Mbtiles } from '../../../src/service/tiles/mbtiles.js';
import { newFolder } from '../../tools/report/flights.js';
import { HOME_TILE, PNG, writeTileFile } from './tile-file.js';

const newPath = () => join(newFolder(), 'field.mbtiles');

it("gives a tile by the web's numbering, and its credit as text", () => {
  const file = new Mbtiles(writeTileFile(newPath()));
  const { zoom, x, y } = HOME_TILE;
  expect(file.set).toEqual({ minZoom: zoom, maxZoom: zoom, attribution: '© The survey' });
  expect(file.tile(zoom, x, y)).toEqual({ type: 'image/png', bytes: new Uint8Array(PNG) });
  expect(file.tile(zoom, x, y + 2)).toBeUndefined();
});

it('says why a file cannot be used, and makes none that is missing', () => {
  const [missing, text] = [newPath(), newPath()];
  writeFileSync(text, 'PMTiles, and then some');
  expect(() => new Mbtiles(missing)).toThrow('no such file');
  expect(existsSync(missing)).toBe(false);
  expect(() => new Mbtiles(text)).toThrow('not an MBTiles file');
  expect(() => new Mbtiles(writeTileFile(newPath(), Buffer.from('1f8b0800', 'hex')))).toThrow('raster tiles');
});
