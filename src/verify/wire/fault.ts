import type { Finding } from '../report.js';

/** A finding, before the cycle's own values are added to it. */
export type Fault = [kind: string, message: string, observed?: Finding['observed']];

/** Why an agent's frame should not have reached the autopilot. */
export type Breach = [kind: string, when: string];
