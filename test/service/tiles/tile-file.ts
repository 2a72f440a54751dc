// An MBTiles file around the simulator's home, in which every tile is one colour.
import { crc32, deflateSync } from 'node:zlib';
import Libsql from 'libsql';
import { toGeo } from '../../../src/sim/physics/geodesy.js';

export const GRASS = [196, 222, 176];

function chunk(type: string, data: Buffer) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const framed = Buffer.alloc(body.length + 8);
  framed.writeUInt32BE(data.length);
  body.copy(framed, 4);
  framed.writeUInt32BE(crc32(body), body.length + 4);
  return framed;
}

/** Of one pixel. */
export const PNG = Buffer.concat([
  Buffer.from('89504e470d0a1a0a', 'hex'),
  chunk('IHDR', Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 2, 0, 0, 0])),
  chunk('IDAT', deflateSync(Buffer.from([0, ...GRASS]))),
  chunk('IEND', Buffer.alloc(0)),
]);

const { latitudeDeg, longitudeDeg } = toGeo([0, 0, 0]);
const ZOOM = 16;
export const HOME_TILE = {
  zoom: ZOOM,
  x: Math.floor(((longitudeDeg + 180) / 360) * 2 ** ZOOM),
  y: Math.floor((0.5 - Math.asinh(Math.tan((latitudeDeg * Math.PI) / 180)) / (2 * Math.PI)) * 2 ** ZOOM),
};

export function writeTileFile(path: string, image = PNG): string {
  const database = new Libsql(path);
  database.exec(`CREATE TABLE metadata (name, value);
    INSERT INTO metadata VALUES ('attribution', '&copy; <a href="x">The survey</a>');
    CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data);`);
  const { zoom, x, y } = HOME_TILE;
  for (let index = 0; index < 9; index++) {
    const [column, row] = [x - 1 + (index % 3), 2 ** zoom - 1 - (y - 1 + Math.floor(index / 3))];
    database.exec(`INSERT INTO tiles VALUES (${zoom}, ${column}, ${row}, x'${image.toString('hex')}')`);
  }
  database.close();
  return path;
}
