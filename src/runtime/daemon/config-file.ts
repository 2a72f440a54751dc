import { dirname, resolve } from 'node:path';
import { configSchema, type Config, isTileServer } from '../../schema/config.js';
import { UsageError } from '../../schema/usage-error.js';
import { expandHome } from './folders.js';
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
  const config = await readYamlFile(
    file,
    CONFIG,
    (read) => linkProblem(read) ?? httpProblem(read) ?? pathProblem(read),
  );
  // These are kept beside their config, and a service starts in some other folder.
  const beside = (path: string | undefined) => path && resolve(dirname(file), expandHome(path));
  const signing = { ...config.signing, key_file: beside(config.signing.key_file) };
  const folders = {
    log_dir: expandHome(config.log_dir),
    state_dir: config.state_dir && expandHome(config.state_dir),
  };
  const map = { ...config.map, tiles: beside(tileFileOf(config)) ?? config.map.tiles };
  return { ...config, ...folders, profile: beside(config.profile), signing, map };
}

const tileFileOf = ({ map: { tiles } }: Config) => (tiles && isTileServer(tiles) ? undefined : tiles);

function pathProblem(config: Config): Problem | undefined {
  const { log_dir, state_dir, profile, signing } = config;
  const paths = {
    log_dir,
    state_dir,
    profile,
    'signing.key_file': signing.key_file,
    'map.tiles': tileFileOf(config),
  };
  for (const [key, path = ''] of Object.entries(paths)) {
    try {
      expandHome(path);
    } catch (error) {
      if (error instanceof UsageError) return { path: key.split('.'), message: `${key}: ${error.message}` };
      throw error;
    }
  }
  return undefined;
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
