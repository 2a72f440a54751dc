export { verifyBaud } from './verify/verify.js';
export type { BaudViolation, BaudViolationKind } from './verify/baud.js';
export type { BaudOptions } from './verify/options.js';
export type { BaudReport, Verdict } from './verify/report.js';
