// What a cycle knows, as the state machine takes it.
import type { CalibratedAssessment } from '../../schema/records.js';
import { isObeyed, isTooLowToHold } from '../hold/attitude-hold.js';
import { descentFacts, fallFacts } from '../hold/landings.js';
import {
  holdTimeoutS,
  isDisplaced,
  leaningFilter,
  mayBrake,
  operatorWaitS,
  responseTo,
} from '../hold/response.js';
import { lacksBrake } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import type { Facts } from '../supervisor/signals.js';
import { isBlind } from '../vehicle/state.js';
import { agentIsOnSticks } from './readings.js';

const FAULT_LASTS_S = 1;
const MAX_ATTITUDE_AGE_S = 2;
const AGENT_SILENCE_S = 1;

export const agentIsSilent = ({ state, nowS }: Flight): boolean =>
  nowS - state.agentSetpointS > AGENT_SILENCE_S;

export function cycleFacts(flight: Flight, assessment: CalibratedAssessment, atLimit: boolean): Facts {
  const { state, vehicle, nowS } = flight;
  const { raw_assessment: raw } = assessment;
  const lastBad = raw.overall_level === 'known' ? state.detector.lastBad : { channel: raw.reason, atS: nowS };
  return {
    ready: state.notReady === undefined,
    stopping: state.stopping,
    level: state.level,
    doubt: lastBad?.channel ?? raw.reason,
    drifting: assessment.adjustment_reason === 'downgrade_from_calibration',
    blind: isBlind(vehicle, nowS),
    attitudeIsLost: !((raw.inputs.attitude_age_s ?? NaN) < MAX_ATTITUDE_AGE_S),
    positionTrusted: state.positionTrusted,
    mayBrake: mayBrake(flight),
    brakesAtOnce: responseTo(flight).brake === 'at_once',
    tooLowToHold: isTooLowToHold(flight),
    // Bad outcomes that have stopped but are still in the window do not count, and their cause has faded.
    overdueIfHeldByS:
      lastBad && nowS - lastBad.atS < FAULT_LASTS_S ? lastBad.atS - holdTimeoutS(flight) : -Infinity,
    isDisplaced: isDisplaced(flight),
    waitS: operatorWaitS(flight),
    obeys: isObeyed(flight),
    leans: leaningFilter(flight) !== undefined,
    paused: state.paused,
    descent: descentFacts(flight),
    fall: fallFacts(flight),
    agentIsSilent: agentIsSilent(flight),
    agentIsOnSticks: agentIsOnSticks(flight),
    atLimit,
    lacksBrake: lacksBrake(flight),
  };
}
