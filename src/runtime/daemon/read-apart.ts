// The guard has its YAML files read by a short-lived process, and so never carries the parser or the schemas.
import { fork } from 'node:child_process';
import { errorText } from '../../record/error-text.js';
import type { Config } from '../../schema/config.js';
import type { Profile } from '../../schema/profile.js';
import { UsageError } from '../../schema/usage-error.js';

/** The same built file from src/ and from dist/. */
const READER = new URL('../../../dist/runtime/daemon/reader-process.js', import.meta.url);

export interface Readable {
  config: Config;
  profile: Profile;
}

export type Outcome<T> = { read: T } | { mistake: string };

/** @throws UsageError, as `file:line: what is wrong`. */
export function readApart<Kind extends keyof Readable>(kind: Kind, file: string): Promise<Readable[Kind]> {
  // A shell's <(...) names a descriptor, which the reader must be given.
  const descriptor = Number(/^\/(?:dev|proc\/self)\/fd\/([3-9]|[1-9]\d+)$/.exec(file)?.[1]);
  const [path, shared] = descriptor ? ['/dev/fd/4', [descriptor]] : [file, []];
  return new Promise<Outcome<Readable[Kind]>>((resolve, reject) => {
    fork(READER, [kind, path], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['inherit', 'ignore', 'inherit', 'ipc', ...shared],
    })
      .on('message', resolve)
      .on('error', reject)
      .on('close', () => reject(new Error('its reader ended early')));
  }).then(
    (outcome) => {
      if ('read' in outcome) return outcome.read;
      throw new UsageError(outcome.mistake.replace(path, () => file));
    },
    (error: unknown) => {
      throw new UsageError(`${file}: cannot read the ${kind}: ${errorText(error)}`);
    },
  );
}
