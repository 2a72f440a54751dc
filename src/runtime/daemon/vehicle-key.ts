// The key that seals this vehicle's records.
import { createPrivateKey, createPublicKey, generateKeyPairSync, randomUUID } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import { link, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDiskFault } from '../../record/disk-fault.js';
import { errorCode, errorText } from '../../record/error-text.js';
import { ed25519Key, fingerprintOf, readKeyFile } from '../../record/keys.js';
import { UsageError } from '../../schema/usage-error.js';
import { BusyError } from '../threads/peer.js';
import { within } from '../threads/within.js';
import { defaultStateDir } from './folders.js';
import { syncFolder } from './sync-folder.js';

const PRIVATE_FILE = 'seal.key';
const PUBLIC_FILE = 'seal.pub';
const OPEN_TO_OTHERS = 0o077;
const LOAD_TIMEOUT_MS = 5000;

export interface VehicleKey {
  key: KeyObject;
  /** The file to hand to whoever checks the records. */
  publicPath: string | undefined;
  /** What a person should be told. None of it is a reason to leave a vehicle unguarded. */
  warnings: string[];
}

/**
 * Reads the key, which the first start makes. If the disk is full, read-only or stalled, or the default folder
 * can't be used, the key lasts for this run only.
 *
 * @throws UsageError if `stateDir` can't be used, or a key file holds no key. That file is never replaced.
 */
export async function loadVehicleKey(stateDir: string | undefined): Promise<VehicleKey> {
  let directory = stateDir;
  try {
    directory ??= defaultStateDir();
    return await within(LOAD_TIMEOUT_MS, loadFrom(directory));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const problem = `cannot keep the vehicle's key in ${directory ?? 'a home folder'}: ${errorText(error)}`;
    const isDisks = isDiskFault(error) || error instanceof BusyError;
    if (stateDir !== undefined && !isDisks) throw new UsageError(problem);
    const advice = stateDir === undefined ? ', so give --state-dir DIR' : '';
    return keyForThisRun(`${problem}${advice}`);
  }
}

export function keyForThisRun(problem: string): VehicleKey {
  const warnings = [`${problem}; this run is sealed with a key of its own`];
  return { key: generateKeyPairSync('ed25519').privateKey, publicPath: undefined, warnings };
}

async function loadFrom(directory: string): Promise<VehicleKey> {
  const path = join(directory, PRIVATE_FILE);
  const pem = await readKeyFile(path).catch(async (error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    await create(directory, path);
    return readKeyFile(path);
  });
  const key = ed25519Key(() => createPrivateKey(pem));
  if (!key) {
    throw new UsageError(`${path} is not an Ed25519 private key; restore it, or remove it to get a new key`);
  }

  const warnings = [];
  if (process.platform !== 'win32' && (await stat(path)).mode & OPEN_TO_OTHERS) {
    warnings.push(`other users can read or change ${path}; run chmod 600 on it`);
  }
  const publicPath = join(directory, PUBLIC_FILE);
  try {
    await publish(key, publicPath);
    return { key, publicPath, warnings };
  } catch (error) {
    return {
      key,
      publicPath: undefined,
      warnings: [...warnings, `cannot write ${publicPath}: ${errorText(error)}`],
    };
  }
}

/** A power cut leaves a whole key or none, and of two guards that start together, both get the first one's. */
async function create(directory: string, path: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, pem, { mode: 0o600, flag: 'wx', flush: true });
    await link(draft, path).catch(async (error: unknown) => {
      // Otherwise the file system has no hard links, as FAT has none.
      if (errorCode(error) !== 'EEXIST') await rename(draft, path);
    });
  } finally {
    await rm(draft, { force: true });
  }
  await syncFolder(directory);
}

/** The public file of an earlier key is still needed for that key's records, so it is set aside. */
async function publish(key: KeyObject, path: string): Promise<void> {
  const publicKey = createPublicKey(key);
  const text = await readFile(path).catch(() => undefined);
  const earlier = text && ed25519Key(() => createPublicKey(text));
  if (earlier?.equals(publicKey)) return;
  if (earlier) await rename(path, path.replace(/\.pub$/, `-${fingerprintOf(earlier).slice(0, 16)}.pub`));
  await writeFile(path, publicKey.export({ type: 'spki', format: 'pem' }), { flush: true });
}
