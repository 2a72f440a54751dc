// The messages of a record that are not the kernel's. Old files must open for ever: add, never rename.
import { z } from 'zod';
import { registeredAgentSchema } from '../schema/contract.js';
import { flowSchema } from '../schema/flow.js';
import { siteSchema } from '../schema/site.js';

/** The first message of each file. It is a message, not MCAP metadata, so that a chunk's CRC covers it. */
export const openingSchema = z.object({
  format_version: z.int().positive(),
  package_version: z.string(),
  kernel_version: z.string().describe("A hash of the kernel's code"),
  public_key: z
    .string()
    .nullable()
    .describe('The Ed25519 key of the seals, as SPKI in base64. Null: unsealed.'),
  enforced: z.boolean().describe('False under --monitor'),
  analysis: z.boolean().describe('The kernel judged a recorded flight afterwards, and flew nothing'),
  config: z.record(z.string(), z.unknown()),
  profile: z.record(z.string(), z.unknown()).nullable(),
  links: z.array(z.object({ id: z.string(), role: z.string() })),
  governance: z
    .object({
      contracts: z.array(registeredAgentSchema),
      site: siteSchema.optional(),
      open_flows: z.array(flowSchema).describe('Escalated or executing'),
      certain: z.boolean().describe('False once the run has lost records, which may have changed these'),
    })
    .describe("What is in force before this file's first record"),
  parameter_frames: z
    .array(z.string())
    .describe(
      "In hex: the autopilot's latest PARAM_VALUE of each parameter that the guard read earlier in the run",
    ),
  kernel_snapshot: z.string().describe("The kernel's whole state before this file's first record"),
  previous_file: z.string().nullable().describe('The file before this one in the same run'),
  untrusted_wall_clock: z.string().describe("The computer's date when the file began, which may be wrong"),
});
export type Opening = z.infer<typeof openingSchema>;

/** The last message of each chunk of a sealed file. */
export const sealSchema = z.object({
  chunk: z.int().nonnegative().describe('Counts from 0 in each file'),
  closes: z.boolean().describe('The recorder closed the file after this chunk'),
  previous_sha256: z
    .string()
    .nullable()
    .describe(
      'The digest of the chunk before, which may be in the previous file. Null: the run begins, or its recorder was replaced.',
    ),
  signature: z.string().describe("Of this chunk's digest, which covers every byte before this value"),
});
export type Seal = z.infer<typeof sealSchema>;

/** Stands where records are missing. */
export const gapSchema = z.object({
  cause: z.enum(['queue_full', 'write_failed', 'bad_record']),
  records_lost: z.int().nonnegative(),
  first_stamp_ns: z.int().nonnegative(),
  last_stamp_ns: z.int().nonnegative(),
});
export type Gap = z.infer<typeof gapSchema>;
