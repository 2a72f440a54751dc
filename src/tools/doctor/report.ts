// What `baudguard doctor --json` prints. Add codes and fields, never rename them.
import type { AutopilotName } from '../../schema/samples.js';

export type FindingCode =
  | 'no_device'
  | 'no_permission'
  | 'port_busy'
  | 'port_shared'
  | 'serial_console'
  | 'no_connection'
  | 'no_bytes'
  | 'bytes_no_frames'
  | 'wrong_baud_rate'
  | 'no_autopilot'
  | 'not_a_multicopter'
  | 'requests_unanswered'
  | 'interrupted'
  | 'signing_key_missing'
  | 'signing_key_wrong'
  | 'autopilot_unsigned'
  | 'mavlink_1'
  | 'rates_too_low'
  | 'stream_slow'
  | 'link_saturated'
  | 'rates_not_restored'
  | 'version_unchecked'
  | 'parameter_missing'
  | 'hover_thrust_unknown'
  | 'raw_thrust'
  | 'guided_unstabilized'
  | 'setpoints_dropped'
  | 'offboard_loss_action'
  | 'offboard_loss_timeout'
  | 'no_stick_override'
  | 'guard_death_unnoticed'
  | 'slow_link'
  | 'estimator_failsafe'
  | 'gps_ignored'
  | 'forwarding_off'
  | 'dds_bypass';

export interface Finding {
  code: FindingCode;
  /** An error stops the guard working. A warning leaves the vehicle less safe than it could be. */
  severity: 'error' | 'warning';
  message: string;
  fix: string;
}

export interface StreamRate {
  name: string;
  needed_hz: number;
  measured_hz: number;
}

export interface DoctorReport {
  /** No finding is an error. */
  ok: boolean;
  link: string;
  vehicle: {
    autopilot: AutopilotName;
    airframe: string;
    system_id: number;
    signs: boolean;
    version: string | null;
  } | null;
  findings: Finding[];
  /** Those that the autopilot has, of the ones asked for. */
  parameters: Parameters;
  streams: StreamRate[];
  /** From the autopilot. Only a UART has a capacity. */
  bytes_per_s: { needed: number; measured: number; capacity: number | null } | null;
}

export type Parameters = Partial<Record<string, number>>;

const finding =
  (severity: Finding['severity']) =>
  (code: FindingCode, message: string, fix: string): Finding => ({ code, severity, message, fix });

export const [error, warning] = [finding('error'), finding('warning')];
