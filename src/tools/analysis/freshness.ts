// Live, the guard asks for the rates that it needs. A log has the rates that someone else chose.
import type { Config } from '../../schema/config.js';
import type { Survey } from './survey.js';
import { inSeconds, type Warnings } from './warnings.js';

/** A limit must outlast one lost message. */
const LEAST_INTERVALS = 2.5;
/** A widened one outlasts two. */
const WIDENED_INTERVALS = 3.5;

/** How much faster than this a stream comes makes no difference to any limit. */
export function negligibleIntervalS({ level }: Config): number {
  const leastLimitS = Math.min(level.max_attitude_age_s, level.max_position_age_s, level.max_estimator_age_s);
  return leastLimitS / LEAST_INTERVALS / 3;
}

/** PX4's logger may keep one fix a second or fewer, and unevenly. */
export const gpsStepS = (survey: Survey): number => LEAST_INTERVALS * survey.usualIntervalS('gps');

/** The config, with each age limit widened where the log's own usual rate could not meet it. */
export function fitFreshness(config: Config, survey: Survey, warnings: Warnings): Config {
  const streams = [
    ['max_attitude_age_s', 'attitude', 'attitude'],
    ['max_position_age_s', 'position', survey.has('position') ? 'position' : 'global'],
    ['max_estimator_age_s', 'estimator status', survey.has('estimator') ? 'estimator' : 'attitude'],
  ] as const;
  const level = { ...config.level };
  for (const [limit, name, type] of streams) {
    const intervalS = survey.usualIntervalS(type);
    if (LEAST_INTERVALS * intervalS <= level[limit]) continue;
    level[limit] = Math.round(WIDENED_INTERVALS * intervalS * 10) / 10;
    warnings.add(
      `${name} is slow throughout, up to ${inSeconds(intervalS)} apart; it counts as stale after ` +
        `${inSeconds(level[limit])}, not ${inSeconds(config.level[limit])}, and faults show later than they would live`,
    );
  }
  return { ...config, level };
}
