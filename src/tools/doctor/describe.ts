import { AUTOPILOTS } from '../../kernel/vehicle/identity.js';
import type { DoctorReport } from './report.js';

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The report for a person. */
export function describeReport(report: DoctorReport): string {
  const { link, vehicle, findings, parameters, bytes_per_s: load } = report;
  const lines = [`link        ${link}`];
  if (vehicle) {
    const { autopilot, airframe, system_id: systemId, signs, version } = vehicle;
    lines.push(
      `vehicle     ${AUTOPILOTS[autopilot].title}${version === null ? '' : ` ${version}`} ${airframe}, system ${systemId}, ${signs ? 'signing' : 'not signing'}`,
      `parameters  ${Object.keys(parameters).length} read`,
    );
  }
  if (load) {
    const share = load.capacity === null ? '' : ` of ${load.capacity}`;
    lines.push(
      `telemetry   ${load.measured}${share} bytes a second; the guard's streams need up to ${load.needed}`,
    );
  }
  for (const { severity, code, message, fix } of findings) {
    lines.push('', `${severity} ${code}: ${message}`, `  fix: ${fix}`);
  }
  const count = (wanted: string) =>
    counted(findings.filter(({ severity }) => severity === wanted).length, wanted);
  lines.push(
    '',
    `The guard ${report.ok ? 'can' : 'cannot'} work here: ${count('error')}, ${count('warning')}.`,
  );
  // Another program's name may hold anything.
  return lines.map((line) => line.replace(/\p{Cc}/gu, '?')).join('\n');
}
