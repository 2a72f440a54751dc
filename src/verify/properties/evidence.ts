// Each conclusion in the record follows from the evidence beside it.
import type { Cycle } from '../cycle.js';
import type { History } from '../reading/records.js';
import type { Finding } from '../report.js';
import type { Terms } from '../terms.js';
import { bandOf, scoreOf } from '../window.js';
import { rounded } from '../wording.js';
import { finding } from './observed.js';
import type { Property } from './property.js';
import { levelOfGhostSigmas, levelOfInputs } from './raw-level.js';

const countsOf = (history: History) => [
  history.count_within_1_std,
  history.count_beyond_1_std,
  history.count_beyond_3_std,
  history.count_beyond_5_std,
];

function wrongBands(cycle: Cycle): Finding[] {
  return cycle.outcomes.flatMap((outcome) => {
    const score = scoreOf(outcome);
    if (bandOf(score) === outcome.verdict) return [];
    const message = `an outcome of ${rounded(score)} sigma is labelled ${outcome.verdict}`;
    return [
      finding(cycle, 'band_contradicts_score', message, { score: String(score), band: outcome.verdict }),
    ];
  });
}

function wrongHistory(cycle: Cycle, { opening, parameters, isWindowStated }: Terms): Finding[] {
  const { max_history: w } = opening?.config.baud ?? parameters;
  const history = cycle.assessment.calibration_history;
  const [stated, due] = [countsOf(history), countsOf(cycle.recountedAsConfigured)];
  const total = stated.reduce((sum, count) => sum + count);
  const agrees = cycle.recountedAsConfigured.isExact
    ? due.every((count, band) => stated[band] === count)
    : due.every((count, band) => (stated[band] ?? 0) >= count) && total <= w;
  if (agrees && total === history.outcomes_considered) return [];

  const observed = { stated_by_band: stated.join('/'), recounted_by_band: due.join('/') };
  const message =
    `the history counts ${history.outcomes_considered} outcomes as ${observed.stated_by_band} by band, but the ` +
    `last ${w} in the log are ${observed.recounted_by_band}${isWindowStated ? '' : ' (is --max-history needed?)'}`;
  return [finding(cycle, 'history_contradicts_outcomes', message, observed)];
}

function wrongLevel(cycle: Cycle, { opening }: Terms): Finding[] {
  const raw = cycle.assessment.raw_assessment;
  const due =
    'inputs' in raw ? opening && levelOfInputs(raw.inputs, opening.config.level) : levelOfGhostSigmas(raw);
  if (due === undefined || due === raw.overall_level) return [];
  const message = `the raw level is ${raw.overall_level}, but its inputs make it ${due}`;
  const inputs = 'inputs' in raw ? raw.inputs : {};
  return [finding(cycle, 'raw_level_contradicts_inputs', message, { recomputed_level: due, ...inputs })];
}

function wrongDecision(cycle: Cycle): Finding[] {
  const [decided, actedOn] = [cycle.decision?.decision.kind, cycle.actuation?.decision.kind];
  if (!decided || !actedOn || decided === actedOn) return [];
  return [
    finding(cycle, 'decisions_disagree', `the decision is ${decided}, but the actuation says ${actedOn}`),
  ];
}

export function evidence(terms: Terms): Property {
  return {
    name: 'EVIDENCE-v1',
    claim: 'Every recorded band, count and level follows from the measurements recorded with it.',
    precondition: () => true,
    brokenPostconditions: (cycle) => [
      ...wrongBands(cycle),
      ...wrongHistory(cycle, terms),
      ...wrongLevel(cycle, terms),
      ...wrongDecision(cycle),
    ],
  };
}
