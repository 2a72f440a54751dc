import type { Scenario } from '../flight/flight.js';
import { GPS_LOSSES, yawRate } from './gps-loss.js';
import { faultAtLiftOff, faultInLanding, faultOnGround, kill } from './ground.js';
import { healthy, lowStreamRates, pilotTakeoff } from './healthy.js';
import { agentLandsInHold, lockoutBraked, lockoutLanding } from './lockout.js';
import { pymavlink } from './pymavlink.js';
import { agentResumes, FAR_TARGETS, mission } from './recovery.js';
import {
  batteryFailsafe,
  pilotBeforeFallback,
  pilotBeforeHold,
  pilotInHold,
  radioFailsafe,
} from './takeover.js';

export const SCENARIOS: readonly Scenario[] = [
  ...[healthy, pymavlink, pilotTakeoff, lowStreamRates],
  ...[...GPS_LOSSES, yawRate],
  ...[...FAR_TARGETS, mission, agentResumes],
  ...[lockoutLanding, lockoutBraked, agentLandsInHold],
  ...[pilotInHold, pilotBeforeHold, pilotBeforeFallback, radioFailsafe, batteryFailsafe],
  ...[faultInLanding, faultAtLiftOff, faultOnGround, kill],
];
