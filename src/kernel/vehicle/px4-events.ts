// PX4's arming checks, which come as events. An event's id is a hash of its name (px4_platform_common/events.h).
import type { Frame } from '../mavlink/frame.js';

export const EVENT_ID = 410;
/** Where EVENT's arguments begin. A check's first is the set of modes that it bars. */
const ARGUMENTS_AT = 13;
const OFFBOARD_GROUP = 1 << 14;
const AUTOPILOT_COMPONENT = 1 << 24;

/** The names of the checks, without `check_`, under what they come to. */
const CHECKS: Record<string, string> = {
  'the safety button has not been pressed': 'system_safety_button',
  'the kill switch is on': 'man_control_kill_engaged',
  'the return switch is on': 'man_control_rtl_engaged',
  'flight termination is on': 'system_flight_term_active',
  'USB is plugged in': 'system_usb_connected',
  'COM_ARMABLE forbids arming': 'armable_configuration',
  'arming was not authorised': 'system_arm_auth_failed',
  'it needs a ground station (NAV_DLL_ACT)': 'rc_dl_no_dllink',
  'it has no RC or joystick': 'modes_manual_control',
  'the RC calibration is wrong':
    'rc_trim_too_high rc_trim_too_small rc_dz_too_high rc_min_too_small rc_max_too_high',
  'it gets no offboard setpoints': 'modes_offboard_signal',
  'its mode cannot be armed in': 'modes_cannot_takeoff',
  'it has no valid mission': 'modes_mission',
  'it has no home': 'modes_home_position system_no_home_pos gf_no_home',
  'it has no global position': 'modes_global_pos system_no_global_pos',
  'it has no position estimate': 'modes_local_pos modes_local_alt estimator_low_position_accuracy',
  'it has no attitude estimate': 'modes_attitude modes_angular_velocity estimator_missing_data',
  'the heading estimate has not settled': 'estimator_heading_not_stable',
  'the position estimate has not settled':
    'estimator_hor_pos_not_stable estimator_hgt_not_stable estimator_hor_vel_not_stable estimator_vert_vel_not_stable',
  'the GPS fix is too poor': `estimator_gps_fix_too_low estimator_gps_num_sats_too_low estimator_gps_pdop_too_high
    estimator_gps_hor_pos_err_too_high estimator_gps_vert_pos_err_too_high estimator_gps_speed_acc_too_low
    estimator_gps_hor_pos_drift_too_high estimator_gps_vert_pos_drift_too_high estimator_gps_generic
    estimator_gps_hor_speed_drift_too_high estimator_gps_vert_speed_drift_too_high estimator_gps_not_fusing`,
  'the GPS is jammed or spoofed': `estimator_gps_jamming_critical estimator_gps_spoofed
    estimator_gps_spoofing_indicated estimator_gps_multiple_spoofing_indicated`,
  'a compass is not calibrated': 'mag_not_calibrated',
  'a compass is missing or silent': 'mag_missing mag_no_data mag_sys_has_mag_missing',
  'a compass is disturbed': 'mag_consistency mag_fault estimator_mag_fault estimator_mag_interference',
  'a gyro is not calibrated': 'gyro_not_calibrated',
  'a gyro is missing or silent': 'gyro_missing gyro_no_data',
  'a gyro is off the mark': 'imu_gyro_inconsistent estimator_high_gyro_bias',
  'an accelerometer is not calibrated': 'accel_not_calibrated',
  'an accelerometer is missing or silent': 'accel_missing accel_no_data',
  'an accelerometer is off the mark': 'imu_accel_inconsistent estimator_high_accel_bias',
  'a barometer is missing or silent': 'baro_missing baro_no_data',
  'a rangefinder is missing or silent': 'distance_sensor_missing distance_sensor_invalid',
  'the flow sensor is missing or silent': 'optical_sensor_missing optical_flow_sensor_invalid',
  'the battery is too low': 'battery_low battery_critical battery_emergency battery_preflight_low',
  'the battery is missing or faulty': 'battery_missing battery_disconnected battery_unhealthy battery_fault',
  'the power supply is missing or faulty': `missing_system_power avionics_power_missing avionics_power_low
    avionics_power_high avionics_power_redundancy power_oc_periph power_oc_hipower`,
  'an ESC or a motor is faulty':
    'escs_offline escs_fault escs_telem_missing failure_detector_arm_esc failure_detector_motor',
  'the vehicle is tilted too far': 'failure_detector_roll failure_detector_pitch',
  "it is outside the autopilot's geofence":
    'gf_violation_max_alt gf_violation_max_hor_dist gf_violation_custom_gf',
  'the SD card is missing': 'missing_fmu_sdcard',
  'the SD card holds a crash dump': 'hardfault_present',
  'its processor or memory is overloaded': 'cpuload_too_high ram_usage_too_high missing_cpuload',
  'Remote ID is not ready': 'open_drone_id_missing open_drone_id_unhealthy',
  'the parachute is not ready': 'parachute_missing parachute_unhealthy',
  'the wind is too strong': 'wind_too_high',
};

/** Without `commander_arm_denied_`. These name no modes. */
const DENIALS: Record<string, string> = {
  'it is calibrating': 'calibrating',
  'the throttle stick is too high': 'throttle_center throttle_high',
};

/** FNV-1a, cut to 24 bits. */
function idOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++)
    hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return (hash & 0xffffff) | AUTOPILOT_COMPONENT;
}

const byId = (table: Record<string, string>, prefix: string) =>
  new Map(
    Object.entries(table).flatMap(([words, names]) =>
      names.split(/\s+/).map((name) => [idOf(prefix + name), words]),
    ),
  );

const [CHECK_WORDS, DENIAL_WORDS] = [byId(CHECKS, 'check_'), byId(DENIALS, 'commander_arm_denied_')];

/** Undefined for an event that is not about arming. */
export function complaintIn({ payload }: Frame): { words: string; barsArming: boolean } | undefined {
  const uint32At = (at: number) =>
    [3, 2, 1, 0].reduce((sum, byte) => sum * 256 + (payload[at + byte] ?? 0), 0);
  const denial = DENIAL_WORDS.get(uint32At(0));
  const words = denial ?? CHECK_WORDS.get(uint32At(0));
  return words === undefined
    ? undefined
    : { words, barsArming: denial !== undefined || (uint32At(ARGUMENTS_AT) & OFFBOARD_GROUP) !== 0 };
}
