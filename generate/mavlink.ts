// The MAVLink tables, from mavlink-mappings. Its own modules take 20 MB to load.
import * as ardupilotmega from 'mavlink-mappings/dist/lib/ardupilotmega.js';
import * as common from 'mavlink-mappings/dist/lib/common.js';
import * as development from 'mavlink-mappings/dist/lib/development.js';
import * as icarous from 'mavlink-mappings/dist/lib/icarous.js';
import * as minimal from 'mavlink-mappings/dist/lib/minimal.js';
import * as standard from 'mavlink-mappings/dist/lib/standard.js';
import * as uavionix from 'mavlink-mappings/dist/lib/uavionix.js';
import type { Field, MessageDefinition } from '../src/kernel/mavlink/definition.js';
import { SUPPLEMENT } from './supplement.js';

const DIALECTS = { minimal, standard, common, ardupilotmega };

/** Every message is there, since any may have to be checked and routed. An enum is there only if it is listed. */
const ENUMS: { [Name in keyof typeof DIALECTS]: (keyof (typeof DIALECTS)[Name])[] } = {
  minimal: ['MavAutopilot', 'MavModeFlag', 'MavState', 'MavType'],
  standard: [],
  common: [
    ...(['MavCmd', 'MavFrame', 'MavMissionResult', 'MavMissionType', 'MavParamType'] as const),
    ...(['MavResult', 'MavSeverity', 'MavSysStatusSensor'] as const),
  ],
  ardupilotmega: ['MavCmd'],
};

const GETTERS: Partial<Record<string, string>> = {
  int8_t: 'Int8',
  uint8_t: 'Uint8',
  int16_t: 'Int16',
  uint16_t: 'Uint16',
  int32_t: 'Int32',
  uint32_t: 'Uint32',
  int64_t: 'BigInt64',
  uint64_t: 'BigUint64',
  float: 'Float32',
  double: 'Float64',
};

const spell = (value: unknown) => JSON.stringify(value);

function reading({ source, type, offset, size, length }: Field): string {
  if (type === 'char[]') return `textAt(v, ${offset}, ${length})`;
  const getter = GETTERS[type.replace(/\[\]$|_mavlink_version$/, '')];
  if (!getter) throw new Error(`no way to read ${source}, of type ${type}`);
  const at = (where: string) => `v.get${getter}(${where}${size > 1 ? ', true' : ''})`;
  return length === 0 ? at(String(offset)) : `arrayOf(${length}, (i) => ${at(`${offset} + ${size} * i`)})`;
}

/** One object literal for each message is several times quicker than a loop over its fields. */
function definition({ MSG_NAME, MSG_ID, MAGIC_NUMBER, PAYLOAD_LENGTH, FIELDS }: MessageDefinition): string {
  const fields = FIELDS.map((each) =>
    [each.source, each.name, each.type, each.offset, each.size, each.length, Number(each.extension)].join(
      ' ',
    ),
  );
  const head = [MSG_NAME, MSG_ID, MAGIC_NUMBER, PAYLOAD_LENGTH, fields.join()].map(spell).join(', ');
  const values = FIELDS.map((field) => `${field.name}: ${reading(field)}`);
  return `(${head}, (v) => ({ ${values.join(', ')} }))`;
}

const namesIn = (enumeration: object) =>
  Object.entries(enumeration).filter((entry): entry is [string, number] => typeof entry[1] === 'number');

const IMPORTS = "import { arrayOf, enumOf, Message, textAt } from '../definition.js';";

function dialectTable(name: keyof typeof DIALECTS): string {
  const dialect = DIALECTS[name] as unknown as Record<string, object>;
  const registered: MessageDefinition[] = Object.values(DIALECTS[name].REGISTRY);
  const messages = Object.keys(dialect).filter((key) => registered.some((each) => each === dialect[key]));
  const declare = (key: string, value: string) =>
    `export type ${key} = source.${key};\nexport const ${key} = ${value};`;
  return [
    `import type * as source from 'mavlink-mappings/dist/lib/${name}.js';`,
    IMPORTS,
    ...ENUMS[name].map((key) =>
      declare(key, `enumOf<typeof source.${key}>(${spell(Object.fromEntries(namesIn(dialect[key] ?? {})))})`),
    ),
    ...messages.map((key) =>
      declare(key, `new Message<${key}>${definition(dialect[key] as MessageDefinition)}`),
    ),
    `export const ALL = [${messages.join(', ')}];`,
  ].join('\n');
}

function otherTables(): string {
  const others = [uavionix, icarous].flatMap(({ REGISTRY }): MessageDefinition[] => Object.values(REGISTRY));
  const messages = [...others, ...SUPPLEMENT].map((each) => `  new Message<object>${definition(each)},`);
  return [
    IMPORTS,
    `export const OTHER_MESSAGES = [\n${messages.join('\n')}\n];`,
    `export const DEVELOPMENT_COMMANDS = ${spell(Object.fromEntries(namesIn(development.MavCmd)))};`,
  ].join('\n');
}

/** Each file's code, by its path in src/. */
export function mavlinkTables(): Record<string, string> {
  const names = Object.keys(DIALECTS) as (keyof typeof DIALECTS)[];
  return {
    ...Object.fromEntries(names.map((name) => [`kernel/mavlink/generated/${name}.ts`, dialectTable(name)])),
    'kernel/mavlink/generated/others.ts': otherTables(),
  };
}
