import {
  AUTOPILOT_TITLES,
  chooseAutopilot,
  chooseDemoScenario,
  type DemoScenario,
} from '../tools/demo/choices.js';
import { DemoFlight } from '../tools/demo/flight.js';
import { flyOnVirtualTime } from '../tools/demo/on-virtual-time.js';
import { flyOverSockets } from '../tools/demo/over-sockets.js';
import { interruption } from '../tools/demo/real-time.js';
import { Timeline } from '../tools/demo/timeline.js';
import { UsageError } from '../schema/usage-error.js';
import { describeVerdict } from '../verify/describe.js';
import { EXIT_CODES } from '../verify/report.js';
import { verifyLog } from '../verify/verify.js';

export interface DemoFlags {
  autopilot?: string;
  scenario?: string;
  logDir?: string;
  fast?: boolean;
}

const LENGTHS: Partial<Record<DemoScenario, string>> = {
  escalation: 'waiting for your ruling',
  survey: 'about 2 minutes',
};

/** `baudguard demo`. Resolves to the verifier's exit code. Ctrl-C ends the flight early, and judges that. */
export async function runDemo(flags: DemoFlags, timeline = Timeline.onStandardOutput()): Promise<number> {
  const autopilot = chooseAutopilot(flags.autopilot);
  const scenario = chooseDemoScenario(flags.scenario);
  const { logDir = 'logs' } = flags;
  if (logDir === '') throw new UsageError('--log-dir needs a folder');

  const length = LENGTHS[scenario] ?? 'about 30 s';
  const pace = flags.fast ? 'on virtual time' : `in real time, ${length}`;
  timeline.line(`baudguard demo: ${scenario} on a simulated ${AUTOPILOT_TITLES[autopilot]}, ${pace}`, 'bold');
  const flight = new DemoFlight(autopilot, scenario, timeline);
  timeline.line(flight.setting.words, 'dim');
  timeline.line();
  const logPath = flags.fast
    ? await flyOnVirtualTime(flight, { logDir })
    : await flyOverSockets(flight, { logDir, timeline, stop: interruption() });

  timeline.line();
  timeline.line("Outcome, by the simulator's truth", 'bold');
  for (const line of flight.describeOutcome()) timeline.line(`  ${line}`);

  const report = await verifyLog(logPath);
  const [verdict, ...details] = describeVerdict(report).split('\n');
  timeline.line();
  timeline.line(verdict, report.verdict === 'holds' ? 'green' : 'red');
  for (const line of details) timeline.line(line);
  timeline.line();
  timeline.line(`Flight record: ${logPath}`);
  return EXIT_CODES[report.verdict];
}
