// `npm run bench:reckoning -- [DIR...] [--flights] [--imu-hz N]`: how far off the guard's own estimate is on real
// flights, 10 s and 30 s after GPS and the autopilot's heading are withheld from it. The truth is the logged position.
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { offsetNedM } from '../src/geometry/place.js';
import { add, horizontalLength, scale, subtract, type Vector3 } from '../src/geometry/vector.js';
import { levelOf, OFFSET } from '../src/kernel/reckoning/filter.js';
import {
  clockOf,
  convergedFilter,
  markPlace,
  newReckoning,
  type Reckoning,
  takeFix,
  takeImu,
  takeWitness,
  weighAids,
} from '../src/kernel/reckoning/reckoning.js';
import type { GlobalSample, Sample } from '../src/schema/samples.js';
import { formatOf, readEntries } from '../src/tools/flight-logs/formats.js';
import { row } from './detection/table.js';

/** After how long, and the most that the median and the 90th percentile may be. */
const TARGETS = [
  { afterS: 10, medianM: 5, ninetiethM: 12 },
  { afterS: 30, medianM: 17, ninetiethM: 40 },
];
const [EVERY_S, FIRST_AFTER_S, ALOFT_M] = [5, 10, 1];
/** The guard asks for no less. */
const LEAST_IMU_HZ = 20;
const ONBOARD_LOG = /\.(bin|ulg|log)(\.gz)?$/i;

/** A copy of the estimate that has had no GPS since `fromS`. */
interface Trial {
  reckoning: Reckoning;
  fromS: number;
  from: GlobalSample;
  fromNedM: Vector3;
  isConverged: boolean;
  errorsM: number[];
}

/** Feeds one log to the estimate, and starts a trial every few seconds of flight. */
class Replay {
  readonly trials: Trial[] = [];
  readonly #reckoning = newReckoning();
  readonly #leastStepS: number;
  #running: Trial[] = [];
  #place: GlobalSample | undefined;
  #isAirborne = false;
  #isValid = true;
  #dueS = -Infinity;
  #imuS = -Infinity;
  #imuStepS = 0;

  constructor(imuHz: number) {
    this.#leastStepS = 0.9 / imuHz;
  }

  take(sample: Sample): void {
    const all = [this.#reckoning, ...this.#running.map(({ reckoning }) => reckoning)];
    if (sample.type === 'landed') this.#isAirborne = sample.state !== 'on_ground';
    if (sample.type === 'estimator') this.#isValid = sample.valid;
    if (sample.type === 'global') this.#place = sample;
    if (sample.type === 'gps' && sample.hasFix && !sample.receiver)
      takeFix(this.#reckoning, sample.velocityNeMps);
    if (sample.type !== 'imu') {
      for (const reckoning of all) takeWitness(reckoning, sample);
      return;
    }
    const stepS = Math.abs(sample.bootS - this.#imuS);
    if (stepS < this.#leastStepS) return;
    this.#imuS = sample.bootS;
    this.#imuStepS += (Math.min(stepS, 1) - this.#imuStepS) / 50;
    const heightM = this.#isAirborne ? Math.max(0, this.#place?.altitudeAboveHomeM ?? 0) : undefined;
    for (const reckoning of all) takeImu(reckoning, sample, heightM);
    if (this.#reckoning.open?.stride.spanS === 0) this.#judge(heightM ?? 0);
  }

  /** At the end of a stride. */
  #judge(heightM: number): void {
    const [place, nowS] = [this.#place, clockOf(this.#reckoning)];
    const isKnown = place && this.#isValid && Math.abs(nowS - place.bootS) < 0.5;
    if (!isKnown || heightM <= ALOFT_M || this.#imuStepS > 1.1 / LEAST_IMU_HZ || !this.#reckoning.present) {
      [this.#running, this.#dueS] = [[], nowS + FIRST_AFTER_S];
      return;
    }
    const aheadNedM = scale(place.velocityNedMps, nowS - place.bootS);
    for (const { reckoning, from, fromNedM, fromS, errorsM } of this.#running) {
      if (!reckoning.present || nowS - fromS < (TARGETS[errorsM.length]?.afterS ?? Infinity)) continue;
      const flownNedM = subtract(add(offsetNedM(from, place), aheadNedM), fromNedM);
      errorsM.push(horizontalLength(subtract(levelOf(reckoning.present, OFFSET), flownNedM)));
    }
    this.#running = this.#running.filter(({ errorsM }) => errorsM.length < TARGETS.length);
    if (nowS < this.#dueS) return;

    this.#dueS = nowS + EVERY_S;
    const reckoning = structuredClone(this.#reckoning);
    markPlace(reckoning);
    weighAids(reckoning, { fix: 0, heading: 0, cameras: 0 });
    const isConverged = convergedFilter(reckoning) !== undefined;
    const trial = { reckoning, fromS: nowS, from: place, fromNedM: aheadNedM, isConverged, errorsM: [] };
    this.#running.push(trial);
    this.trials.push(trial);
  }
}

async function trialsIn(path: string, imuHz: number): Promise<Trial[]> {
  const sizeBytes = statSync(path).size;
  const format = await formatOf(path, sizeBytes);
  const replay = new Replay(imuHz);
  if (format === 'mcap') return [];
  for await (const entries of readEntries(path, format, { sizeBytes, readsImu: true }))
    for (const entry of entries)
      if (entry.type === 'samples') for (const sample of entry.samples) replay.take(sample);
  return replay.trials.filter(({ errorsM }) => errorsM.length > 0);
}

function figuresOf(trials: readonly Trial[]) {
  return TARGETS.map((target, index) => {
    const errorsM = trials.flatMap(({ errorsM }) => errorsM[index] ?? []).sort((a, b) => a - b);
    const at = (share: number) => errorsM[Math.round(share * (errorsM.length - 1))] ?? NaN;
    const text =
      errorsM.length > 0 ? `${at(0.5).toFixed(1)} / ${at(0.9).toFixed(1)} (${errorsM.length})` : '';
    return { text, isMet: at(0.5) <= target.medianM && at(0.9) <= target.ninetiethM };
  });
}

const { values, positionals } = parseArgs({
  options: { flights: { type: 'boolean' }, 'imu-hz': { type: 'string', default: 'Infinity' } },
  allowPositionals: true,
});
const corpus = process.env.BAUDGUARD_CORPUS;
const folders =
  positionals.length > 0 || !corpus
    ? positionals
    : ['fleet-logs', 'real-logs'].map((name) => join(corpus, name));
if (folders.length === 0 || !(Number(values['imu-hz']) >= LEAST_IMU_HZ)) {
  console.error(
    `bench:reckoning: give a folder of logs or set BAUDGUARD_CORPUS, and an --imu-hz from ${LEAST_IMU_HZ} up`,
  );
  process.exit(2);
}

const paths = folders.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => ONBOARD_LOG.test(name))
    .map((name) => join(folder, name)),
);
const print = (name: string, trials: readonly Trial[]) =>
  row([name, ...figuresOf(trials).map(({ text }) => text)]);
row([
  'Error in metres: median / 90th percentile (trials)',
  ...TARGETS.map(({ afterS }) => `After ${afterS} s`),
]);
row(['-', '-', '-']);
const flights: Trial[][] = [];
for (const path of paths.sort()) {
  const trials = await trialsIn(path, Number(values['imu-hz']));
  if (trials.length > 0) flights.push(trials);
  if (trials.length > 0 && values.flights) print(basename(path), trials);
}
print(`All of ${flights.length} flights`, flights.flat());
print(
  'Where the filter had converged',
  flights.flat().filter(({ isConverged }) => isConverged),
);
row(['Target', ...TARGETS.map(({ medianM, ninetiethM }) => `${medianM} / ${ninetiethM}`)]);
process.exitCode = figuresOf(flights.flat()).every(({ isMet }) => isMet) ? 0 : 1;
