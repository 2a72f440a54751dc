import type { MessageOf } from '../../schema/records.js';
import type { GuardStatus } from '../../schema/views.js';
import type { Flight, Step } from '../step.js';
import { watchIntervention } from './intervention.js';
import { watchPlace } from './observed.js';
import { watchTrespasses } from './trespass.js';

/** The slowest channel scores about once a second. */
const NO_DATA_S = 3;

export function noteScores({ state, nowS }: Step, outcome: MessageOf<'/predictions/outcomes'>): void {
  for (const scores of [outcome.scores, outcome.unconfirmed ?? {}]) {
    Object.assign(state.scores, scores);
    for (const channel in scores) state.status.scoredS[channel] = nowS;
  }
}

/** An old score says nothing of the present. */
export function scoresOf({ state, nowS }: Step): Pick<GuardStatus['drift'], 'scores' | 'no_data'> {
  const isOld = (channel: string) => !(nowS - (state.status.scoredS[channel] ?? NaN) <= NO_DATA_S);
  return {
    scores: Object.fromEntries(Object.entries(state.scores).filter(([channel]) => !isOld(channel))),
    no_data: Object.keys(state.scores).filter(isOld),
  };
}

/** Call each cycle, after the decision. */
export function watchStatus(flight: Flight): void {
  watchIntervention(flight);
  watchPlace(flight);
  watchTrespasses(flight);
}
