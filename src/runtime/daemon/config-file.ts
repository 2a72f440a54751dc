import { dirname, resolve } from 'node:path';
import { configSchema, type Config } from '../../schema/config.js';
import { UsageError } from '../../schema/usage-error.js';
import { parseHttpAddress } from './http-address.js';
import { LinkSettingError, planLinks } from './link-plan.js';
import { readYamlFile } from './yaml-file.js';
import type { Problem, YamlKind } from './yaml-problem.js';

const CONFIG: YamlKind<Config> = {
  noun: 'config',
  schema: configSchema,
  reference: 'config/defaults.yaml',
  ifEmpty: 'give it a setting, such as version: 1',
};

/** @throws UsageError, as `file:line: what is wrong`. */
export async function readConfigFile(file: string): Promise<Config> {
  const config = await readYamlFile(file, CONFIG, (read) => linkProblem(read) ?? httpProblem(read));
  // These are kept beside their config, and a service starts in some other folder.
  const beside = (path: string | undefined) => path && resolve(dirname(file), path);
  const signing = { ...config.signing, key_file: beside(config.signing.key_file) };
  return { ...config, profile: beside(config.profile), signing };
}

function linkProblem(config: Config): Problem | undefined {
  try {
    planLinks(config);
    return undefined;
  } catch (error) {
    if (error instanceof LinkSettingError) return error;
    throw error;
  }
}

function httpProblem({ http }: Config): Problem | undefined {
  try {
    if (http !== undefined) parseHttpAddress(http);
    return undefined;
  } catch (error) {
    if (error instanceof UsageError) return { path: ['http'], message: error.message };
    throw error;
  }
}
