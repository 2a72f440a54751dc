// What is worked out from the schemas, as plain data.
import { createRequire } from 'node:module';
import { z } from 'zod';
import { gapSchema, openingSchema, sealSchema } from '../src/record/format-schemas.js';
import { FRAMES_TOPIC, GAP_TOPIC, OPENING_TOPIC, SEAL_TOPIC } from '../src/record/format.js';
import { frameGroupSchema } from '../src/record/frames.js';
import { configSchema } from '../src/schema/config.js';
import { contractSchema } from '../src/schema/contract.js';
import { TOPIC_SCHEMAS } from '../src/schema/records.js';
import { STATE_FILE_SCHEMAS } from '../src/schema/state-files.js';
import { openApiDocument } from './openapi.js';

const { LocationFix } = createRequire(import.meta.url)('@foxglove/schemas/jsonschema.js') as {
  LocationFix: object;
};

const spell = (value: unknown) => JSON.stringify(value);

function channels(): string {
  const ownSchemas = {
    [OPENING_TOPIC]: openingSchema,
    [GAP_TOPIC]: gapSchema,
    [SEAL_TOPIC]: sealSchema,
    ...TOPIC_SCHEMAS,
    [FRAMES_TOPIC]: frameGroupSchema,
  };
  const all = [
    ...Object.entries(ownSchemas).map(([topic, schema]) => ({
      topic,
      schemaName: `baudguard${topic.replaceAll('/', '.')}`,
      jsonSchema: spell(z.toJSONSchema(schema, { target: 'draft-7' })),
    })),
    { topic: '/vehicle/location', schemaName: 'foxglove.LocationFix', jsonSchema: spell(LocationFix) },
  ];
  return `export const CHANNELS = ${spell(all)};`;
}

/** `Shape` has only the keywords that `conformed` checks, so a schema that needs another fails the type check. */
function stateFileShapes(): string {
  const withoutNotes = (key: string, value: unknown) =>
    ['$schema', 'description'].includes(key) && typeof value === 'string' ? undefined : value;
  const shapes = Object.entries(STATE_FILE_SCHEMAS).map(
    ([name, schema]) => `${name}: ${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), withoutNotes)}`,
  );
  return `import type { Shape } from '../shape.js';
export const STATE_FILE_SHAPES = { ${shapes.join(', ')} } satisfies Record<string, Shape>;`;
}

function defaults(): string {
  return `import type { Config } from '../config.js';
import type { Contract } from '../contract.js';
export const DEFAULT_CONFIG: Config = ${spell(configSchema.parse({}))};
export const DEFAULT_CONTRACT: Contract = ${spell(contractSchema.parse({ role: 'EXECUTOR' }))};`;
}

/** Each file's code, by its path in src/. */
export const plainSchemas = (): Record<string, string> => ({
  'record/generated/channels.ts': channels(),
  // To make it on request would hold the API's process up for so long on a small Pi that it counted as hung.
  'service/api/generated/openapi.ts': `export const OPENAPI_JSON: string = ${spell(spell(openApiDocument()))};`,
  'schema/generated/defaults.ts': defaults(),
  'schema/generated/state-file-shapes.ts': stateFileShapes(),
});
