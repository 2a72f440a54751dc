// The process that `readApart` starts.
import { UsageError } from '../../schema/usage-error.js';
import { readConfigFile } from './config-file.js';
import { readProfileFile } from './profile-file.js';
import type { Outcome } from './read-apart.js';

const [kind, file = ''] = process.argv.slice(2);
const outcome: Outcome<object> = await (kind === 'config' ? readConfigFile : readProfileFile)(file).then(
  (read) => ({ read }),
  (error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    return { mistake: error.message };
  },
);
process.send?.(outcome, () => undefined);
