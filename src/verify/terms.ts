import type { VerifyOptions } from './options.js';
import type { Opening } from './reading/records.js';
import type { BaudVersion, Parameters } from './report.js';

/** What one log is judged by. */
export interface Terms {
  parameters: Parameters;
  /** False if W is only the default: neither the caller nor the log gave it. */
  isWindowStated: boolean;
  maxFireFraction: number;
  baudVersion: BaudVersion;
  /** Ghost's definitions, which believe the labels. */
  compat: boolean;
  /** Undefined for Ghost's logs, which have none. */
  opening: Opening | undefined;
  /** The log is ours, but its opening is missing. */
  isConfigLost: boolean;
}

/** The M and K that a calibration policy's id names, if it is the reference policy. */
export function parametersOfPolicy(id: string): Omit<Parameters, 'max_history'> | undefined {
  const [, m, k] = /^mahalanobis_downgrade_v1_min(\d{1,15})_thr(\d{1,15})$/.exec(id) ?? [];
  return m && k ? { min_outcomes: Number(m), downgrade_threshold: Number(k) } : undefined;
}

/** `policyId` is that of the first cycle. It stands in for a config that is lost. */
export function chooseTerms(
  options: VerifyOptions,
  { opening, isConfigLost }: Pick<Terms, 'opening' | 'isConfigLost'>,
  policyId = '',
): Terms {
  const logged: Partial<Parameters> | undefined = isConfigLost
    ? parametersOfPolicy(policyId)
    : opening?.config.baud;
  const maxHistory = options.maxHistory ?? logged?.max_history;
  const compat = options.compat === 'ghost';
  return {
    parameters: {
      min_outcomes: options.minOutcomes ?? logged?.min_outcomes ?? 4,
      downgrade_threshold: options.downgradeThreshold ?? logged?.downgrade_threshold ?? 2,
      max_history: maxHistory ?? 32,
    },
    isWindowStated: maxHistory !== undefined,
    maxFireFraction: options.maxFireFraction ?? 1,
    baudVersion: opening?.config.hold === 'steady' && !compat ? 'BAUD-v2' : 'BAUD-v1',
    compat,
    opening,
    isConfigLost,
  };
}
