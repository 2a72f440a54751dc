// `baudguard try`: all that an agent needs, in one process, until Ctrl-C.
import { fileURLToPath } from 'node:url';
import { readContractFile } from '../runtime/daemon/contract-file.js';
import { openLink } from '../runtime/links/link.js';
import type { LogRecord } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { SimulatedVehicle } from '../sim/simulated-vehicle.js';
import { AUTOPILOT_TITLES, chooseAutopilot } from '../tools/demo/choices.js';
import { type LocalGuard, withLocalGuard } from '../tools/demo/local-guard.js';
import { interruption, realTimeS } from '../tools/demo/real-time.js';
import { Spotter } from '../tools/demo/spotter.js';
import { SURVEY_SETTING } from '../tools/demo/survey-job.js';
import { Timeline } from '../tools/demo/timeline.js';

export interface TryFlags {
  autopilot?: string;
  airborne?: boolean;
  contract?: string;
  http?: string;
  link?: string;
  logDir?: string;
}

/** With whole paths, since a host starts it in a folder and with a PATH of its own. */
function mcpLine({ httpUrl, agentToken }: LocalGuard): string {
  const args = [fileURLToPath(new URL('main.js', import.meta.url)), 'mcp', '--url', httpUrl];
  return `"drone": ${JSON.stringify({ command: process.execPath, args, env: { BAUDGUARD_TOKEN: agentToken } })}`;
}

function introduce(timeline: Timeline, guard: LocalGuard, agentId: string): void {
  timeline.line();
  timeline.line(`Console: ${guard.consoleUrl}`, 'bold');
  timeline.line();
  timeline.line(
    "For an MCP host, paste this into its mcpServers. Then ask the model to fly the drone's mission.",
  );
  timeline.line(mcpLine(guard), 'bold');
  timeline.line();
  timeline.line(`For a MAVLink script: ${guard.urlOf(agentId)}`, 'dim');
  timeline.line(`For baudguard site, agents and token: --state-dir ${guard.stateDir}`, 'dim');
  timeline.line('Ctrl-C ends it, and its tokens with it.', 'dim');
  timeline.line();
}

export async function runTry(
  flags: TryFlags,
  timeline = Timeline.onStandardOutput(),
  stop = interruption(),
): Promise<void> {
  const autopilot = chooseAutopilot(flags.autopilot);
  const { logDir = 'logs', http, link, contract } = flags;
  if (logDir === '') throw new UsageError('--log-dir needs a folder');
  const [entry = SURVEY_SETTING.entry, another] =
    contract === undefined ? [] : await readContractFile(contract);
  if (another) throw new UsageError('--contract takes a file of one agent; register others once it runs');
  const vehicle = new SimulatedVehicle({ autopilot, airborne: flags.airborne });
  const spotter = new Spotter(vehicle, timeline);
  const onRecord = ({ topic, message }: LogRecord) => {
    const tell = (text: string) => timeline.event(vehicle.truth.timeS, 'guard', text);
    if (topic === '/notices' && (message.severity !== 'info' || message.code === 'ready'))
      tell(message.message);
    if (topic === '/flows')
      tell(
        [
          `${message.action?.type ?? 'MAVLink'} by ${message.agent_id}: ${message.state}`,
          ...message.reasons.map((each) => each.message),
        ].join(', '),
      );
  };

  const site = contract === undefined ? SURVEY_SETTING.site : undefined;
  const logPath = await withLocalGuard({ entry, site, logDir, http, link, onRecord }, async (guard) => {
    timeline.line(
      `baudguard try: a simulated ${AUTOPILOT_TITLES[autopilot]} behind a guard, for the agent "${entry.agent_id}"`,
      'bold',
    );
    if (site) timeline.line(SURVEY_SETTING.words, 'dim');
    introduce(timeline, guard, entry.agent_id);
    const vehicleLink = await openLink(guard.urlOf('autopilot'), {
      onFrame: (bytes) => vehicle.receive(bytes),
    });
    try {
      for await (const timeS of realTimeS(stop, guard.clockMs)) {
        guard.crashed.throwIfAborted();
        for (const frame of vehicle.advanceTo(timeS)) vehicleLink.send(frame);
        spotter.look();
      }
    } finally {
      await vehicleLink.close();
    }
  });
  timeline.line(`Flight record: ${logPath}`);
}
