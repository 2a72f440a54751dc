import { createRequire } from 'node:module';
import { z } from 'zod';
import { errorSchema, ROUTES, type Route } from '../src/schema/api.js';

const PACKAGE = createRequire(import.meta.url)('../package.json') as { version: string };

/** OpenAPI 3.1, made from the table that the server itself runs on. */
export function openApiDocument() {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(name, route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'baudguard', version: PACKAGE.version },
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From `baudguard token`' } },
      responses: { error: { description: 'A refusal', content: json(errorSchema, 'output') } },
    },
  };
}

function operation(operationId: string, { path, summary, roles, open, query, body, answer }: Route): object {
  const inPath = [...path.matchAll(/{(\w+)}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema: jsonSchema(schema, 'output'),
  }));
  const content = typeof answer === 'string' ? { [answer]: {} } : json(answer, 'output');
  return {
    operationId,
    summary,
    tags: roles,
    security: [...(open ? [{}] : []), ...roles.map((role) => ({ token: [role] }))],
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: json(body, 'input') },
    responses: {
      200: { description: 'The answer', content },
      default: { $ref: '#/components/responses/error' },
    },
  };
}

function json(schema: z.ZodType, io: 'input' | 'output'): object {
  return { 'application/json': { schema: jsonSchema(schema, io) } };
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): object {
  return {
    ...z.toJSONSchema(schema, {
      io,
      unrepresentable: 'any',
      // A later version adds fields to its answers, and a generated client must not refuse them.
      override({ jsonSchema: each }) {
        if (io === 'output' && each.additionalProperties === false) delete each.additionalProperties;
      },
    }),
    $schema: undefined,
  };
}
