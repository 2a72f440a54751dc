export { verifyBaud } from './verify/verify.js';
export type { BaudReport, BaudViolation, BaudViolationKind } from './verify/properties/baud.js';
export type { BaudOptions } from './verify/options.js';
export type { Verdict } from './verify/report.js';
