// The flags that `sim` and `demo` share.
import { UsageError } from '../../schema/usage-error.js';
import { SCENARIO_NAMES, type ScenarioName } from '../../sim/scenarios.js';
import { AUTOPILOT_NAMES, type AutopilotName } from '../../sim/simulated-vehicle.js';

export const AUTOPILOT_TITLES: Record<AutopilotName, string> = { px4: 'PX4', ardupilot: 'ArduCopter' };

function choose<T extends string>(flag: string, given: string, names: readonly T[]): T {
  const name = names.find((candidate) => candidate === given);
  if (name) return name;
  throw new UsageError(`unknown ${flag} ${JSON.stringify(given)}; choose one of: ${names.join(', ')}`);
}

export const chooseAutopilot = (given = 'px4'): AutopilotName =>
  choose('--autopilot', given, AUTOPILOT_NAMES);
export const chooseScenario = (given: string): ScenarioName => choose('--scenario', given, SCENARIO_NAMES);

/** The demo has two more than the simulator: an agent that asks for too much, and a job on a site. */
export type DemoScenario = ScenarioName | 'escalation' | 'survey';
export const chooseDemoScenario = (given = 'gps-loss'): DemoScenario =>
  choose('--scenario', given, [...SCENARIO_NAMES, 'escalation', 'survey']);
