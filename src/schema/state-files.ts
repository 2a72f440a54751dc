// The JSON of the state folder, in files or their names. The guard checks it against the shapes in generated/.
import { z } from 'zod';
import { orderResultSchema } from './action.js';
import { memorySchema } from './host.js';

const momentSchema = z.object({ computer_boot_id: z.string().nullable(), computer_uptime_s: z.number() });
export type Moment = z.infer<typeof momentSchema>;

export const STATE_FILE_SCHEMAS = {
  flightState: z.object({ version: z.literal(1), ...momentSchema.shape, memory: memorySchema }),
  resumeRequest: momentSchema.extend({ operator: z.string().min(1).max(200) }),
  resumeAnswer: orderResultSchema.pick({ state: true, message: true }),
};

export type StateFiles = {
  [Name in keyof typeof STATE_FILE_SCHEMAS]: z.infer<(typeof STATE_FILE_SCHEMAS)[Name]>;
};
