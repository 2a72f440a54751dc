import { stringify } from 'yaml';
import { EXPECTATIONS } from '../../kernel/detection/predictions.js';
import type { Profile } from '../../schema/profile.js';
import { PREDICTIONS } from '../../schema/records.js';

/** A profile as YAML that a person can read and edit, with each sigma's unit and default beside it. */
export function profileText({ sigmas, ...basis }: Profile): string {
  const lines = PREDICTIONS.flatMap((prediction) => {
    const { unit, sigma } = EXPECTATIONS[prediction];
    const fitted = sigmas[prediction];
    return fitted === undefined
      ? []
      : `${`  ${prediction}: ${fitted}`.padEnd(34)}# ${unit}; default ${sigma}`;
  });
  return [
    '# A baudguard profile, for run --profile and analyze --profile.',
    '# Three sigmas is the limit. A sigma that is left out keeps its default.',
    stringify(basis).trimEnd(),
    lines.length === 0 ? 'sigmas: {}' : 'sigmas:',
    ...lines,
    '',
  ].join('\n');
}
