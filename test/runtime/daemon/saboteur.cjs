// Preloaded into a guard, in every process and thread, to give it the faults that need root or a bug.
/* global require, process */
/* eslint-disable @typescript-eslint/no-require-imports -- only CommonJS can be preloaded into a worker */
const fs = require('node:fs');
const { constants } = require('node:os');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { isMainThread } = require('node:worker_threads');

const HOUR_MS = 3600e3;

const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);

/** The file `disk` in the guard's folder says what the record's disk does: `stalled`, or an error's code. */
function spoilDisk() {
  const diskNow = () => (fs.existsSync('disk') ? fs.readFileSync('disk', 'utf8') : '');
  const { writeSync } = fs;
  fs.writeSync = (...args) => {
    while (diskNow() === 'stalled') pause();
    const code = diskNow();
    if (code) throw Object.assign(new Error(code), { code, errno: -constants.errno[code] });
    return writeSync(...args);
  };
}

/** While the guard's folder has a file `ledger-stalled`, looking at the ledger does not return. */
function spoilLedger() {
  const { lstatSync } = fs;
  fs.lstatSync = (path, ...rest) => {
    while (String(path).endsWith('ledger.db') && fs.existsSync('ledger-stalled')) pause();
    return lstatSync(path, ...rest);
  };
}

/** SIGUSR2 sets the date back by a day. */
function spoilClock() {
  let offsetMs = 0;
  const RealDate = Date;
  globalThis.Date = class extends RealDate {
    constructor(...args) {
      super(...(args.length > 0 ? args : [Date.now()]));
    }
    static now = () => RealDate.now() + offsetMs;
  };
  process.on('SIGUSR2', () => (offsetMs -= 24 * HOUR_MS));
}

/** After SIGALRM every cycle throws. */
function spoilKernel() {
  process.on('SIGALRM', async () => {
    const { Kernel } = await import(pathToFileURL(join(dirname(process.argv[1]), '../kernel/kernel.js')));
    const { step } = Kernel.prototype;
    Kernel.prototype.step = function (event, onCleared) {
      if (event.type === 'tick') throw new Error('a planted bug');
      return step.call(this, event, onCleared);
    };
  });
}

if (!isMainThread) spoilLedger();
else if (process.argv[1].endsWith('recorder-process.js')) spoilDisk();
else if (process.argv[2] === 'run') {
  spoilClock();
  spoilKernel();
}
