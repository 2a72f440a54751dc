export { verifyBaud } from './verify/verify.js';
export type { BaudReport, BaudViolation, BaudViolationKind } from './verify/properties/baud.js';
export type { BaudOptions } from './verify/options.js';
export type { Verdict } from './verify/report.js';

// What each command prints with `--json`.
export type { Analysis } from './tools/analysis/analyze.js';
export type { FleetAnalysis } from './tools/analysis/fleet.js';
export type { AuditReport } from './tools/audit/report.js';
export type { DoctorReport } from './tools/doctor/report.js';
export type { LogReport } from './verify/report.js';
