// The one config file. Its keys are public: add to them, never rename them.
import { z } from 'zod';
import { flag, list, section, unquoted } from './lenient.js';

const CONFIG_VERSION = 1;

const number = (min: number, max: number, preset: number) =>
  unquoted(z.number().min(min).max(max)).default(preset);
const integer = (min: number, max: number) => unquoted(z.int().min(min).max(max));

const link = z.union(
  [z.string(), z.strictObject({ id: z.string(), url: z.string() })],
  'expected a URL, or an id and a url',
);

/** The classes that a config may give to a message or a command. */
const assignableClass = z.enum(['read', 'feed', 'payload', 'motion', 'configuration', 'never']);
export type AssignableClass = z.infer<typeof assignableClass>;

const classesById = z.preprocess(
  (value) => value ?? {},
  z.record(z.string().regex(/^(0|[1-9]\d{0,7})$/, 'expected a numeric id'), assignableClass),
);

export const isTileServer = (tiles: string): boolean => /^[a-z]+:\/\//i.test(tiles);

/** Its host goes into the console's content security policy. */
const TILE_SERVER =
  /^https?:\/\/[\w.-]+(:\d+)?\/(?=\S*\{z\})(?=\S*\{x\})(?=\S*\{-?y\})([^\s{}]|\{([xz]|-?y)\})+$/;

const mapTiles = z
  .string()
  .min(1)
  .refine(
    (tiles) => !isTileServer(tiles) || (TILE_SERVER.test(tiles) && URL.canParse(tiles)),
    'expected an MBTiles file, or a URL such as https://tiles.example.com/{z}/{x}/{y}.png',
  );

export const configSchema = section({
  version: unquoted(z.literal(CONFIG_VERSION)).default(CONFIG_VERSION),
  autopilot: z.string().optional(),
  autopilot_baud: integer(1200, 12_000_000).optional(),
  agents: list(link),
  agents_without_contract: list(z.string().min(1)),
  operators: list(link),
  log_dir: z.string().min(1).default('logs'),
  state_dir: z.string().min(1).optional(),
  http: z.union([z.string(), z.int().transform(String).pipe(z.string())], 'expected HOST:PORT').optional(),
  http_hosts: list(z.string().min(1)),
  map: section({ tiles: mapTiles.optional(), attribution: z.string().max(300).optional() }),
  log_level: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
  max_log_file_mb: number(0.01, 4096, 256),
  max_log_dir_mb: unquoted(z.number().min(0.01).max(1e7)).optional(),
  monitor: flag(false),
  profile: z.string().min(1).optional(),
  signing: section({ key_file: z.string().min(1).optional(), verify: list(z.string()) }).refine(
    (signing) => signing.key_file !== undefined || signing.verify.length === 0,
    { error: 'verify needs a key_file' },
  ),

  vehicle_system_id: integer(1, 255).optional(),
  component_id: integer(2, 255).default(194),
  cycle_hz: number(10, 50, 10),
  baud: section({
    min_outcomes: integer(0, 1024).default(4),
    downgrade_threshold: integer(1, 1024).default(2),
    max_history: integer(1, 1024).default(32),
  }).refine((baud) => Math.max(baud.min_outcomes, baud.downgrade_threshold) <= baud.max_history, {
    error: 'min_outcomes and downgrade_threshold must not exceed max_history, or the guard could never hold',
  }),
  level: section({
    max_attitude_age_s: number(0.1, 2, 1),
    max_position_age_s: number(0.1, 5, 1.5),
    max_estimator_age_s: number(0.1, 10, 3),
    position_known_std_m: number(0.01, 100, 2),
    position_unknown_std_m: number(0.01, 100, 5),
    velocity_known_std_mps: number(0.01, 100, 1),
    velocity_unknown_std_mps: number(0.01, 100, 2),
  }).refine(
    (level) =>
      level.position_known_std_m < level.position_unknown_std_m &&
      level.velocity_known_std_mps < level.velocity_unknown_std_mps,
    { error: 'each known threshold must be below its unknown threshold' },
  ),

  hold: z.enum(['level', 'steady']).default('steady'),
  min_hold_height_m: number(0, 100, 3),
  hold_timeout_s: number(0.5, 600, 5),
  fallback: z.enum(['auto', 'land', 'rtl', 'brake', 'kill']).default('auto'),
  operator_wait_s: number(0, 3600, 180),
  frozen_gps: z.enum(['auto', 'switch_off', 'keep']).default('auto'),
  agent_may_take_over: flag(false),
  classify: section({ messages: classesById, commands: classesById }),
});

export type Config = z.infer<typeof configSchema>;
