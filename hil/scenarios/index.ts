import type { Scenario } from '../flight/flight.js';
import { CLIENTS } from '../gate/clients.js';
import { CUT_ORDERS } from './cut-orders.js';
import { EXAMINATIONS } from './doctor.js';
import { AT_THE_FENCE } from './fence.js';
import { GPS_LOSSES } from './gps-loss.js';
import { GOVERNED } from './governed.js';
import { GUARD_FAULTS } from './guard-faults.js';
import { flickeringGps, gpsJump, promptHold, YAW_RATES } from './holds.js';
import { faultAtLiftOff, faultInLanding, faultOnGround, kill } from './ground.js';
import { healthy, lowStreamRates, pilotTakeoff } from './healthy.js';
import { JOBS } from './job.js';
import { LATE_TELEMETRY } from './late-telemetry.js';
import { LINK_FAULTS } from './link-faults.js';
import { agentLandsInHold, lockoutBraked, lockoutLanding } from './lockout.js';
import { mcp } from './mcp.js';
import { PILOTS_SWITCH } from './pilots-switch.js';
import { pymavlink } from './pymavlink.js';
import { agentResumes, FAR_TARGETS, mission } from './recovery.js';
import { SIGNED_FLIGHTS } from './signing.js';
import { SWEEPS } from './switch-sweep.js';
import {
  batteryReturn,
  batteryInGuided,
  pilotBeforeFallback,
  pilotBeforeHold,
  pilotInHold,
  radioFailsafe,
} from './takeover.js';
import { TRANSFERS } from './transfers.js';
import { UNHEARD_LANDINGS } from './unheard-land.js';

export const SCENARIOS: readonly Scenario[] = [
  // The longest first, so that a run does not end by waiting for them.
  ...SWEEPS,
  ...CLIENTS,
  ...JOBS,
  ...[healthy, pymavlink, pilotTakeoff, lowStreamRates],
  ...[...GPS_LOSSES, ...YAW_RATES, gpsJump, flickeringGps, promptHold, ...TRANSFERS],
  ...[...FAR_TARGETS, mission, agentResumes],
  ...[lockoutLanding, lockoutBraked, agentLandsInHold],
  ...[pilotInHold, pilotBeforeHold, pilotBeforeFallback, radioFailsafe, batteryReturn, batteryInGuided],
  ...[...PILOTS_SWITCH, ...UNHEARD_LANDINGS, ...LATE_TELEMETRY, ...LINK_FAULTS, ...CUT_ORDERS],
  ...[faultInLanding, faultAtLiftOff, faultOnGround, kill],
  ...GOVERNED,
  ...[...EXAMINATIONS, ...SIGNED_FLIGHTS],
  mcp,
  ...GUARD_FAULTS,
  ...AT_THE_FENCE,
];
