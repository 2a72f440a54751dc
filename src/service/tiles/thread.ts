// The thread that waits for the tile file's disk, so that the API's, which carries every Stop, does not.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { sweepHeapRegularly } from '../../runtime/threads/child.js';
import { Peer } from '../../runtime/threads/peer.js';
import { greet } from '../../runtime/threads/start.js';
import { Mbtiles } from './mbtiles.js';

if (parentPort) {
  sweepHeapRegularly();
  const { path, port } = workerData as { path: string; port: MessagePort };
  await greet(parentPort.postMessage.bind(parentPort), () => {
    const file = new Mbtiles(path);
    new Peer(port, { tile: file.tile.bind(file) });
    return file.set;
  });
}
