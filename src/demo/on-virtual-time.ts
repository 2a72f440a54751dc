import { Kernel } from '../guard/kernel.js';
import { FlightLog } from '../record/flight-log.js';
import { configSchema } from '../schema/config.js';
import type { KernelEvent, LinkName } from '../schema/events.js';
import { AGENT_LINK, type DemoFlight } from './flight.js';
import { demoKey } from './key.js';

const STEP_NS = 10e6;
const LINKS: LinkName[] = [
  { id: 'autopilot', role: 'autopilot' },
  { id: AGENT_LINK, role: 'agent' },
];

/** Flies through the daemon's kernel and record, with no waiting. Resolves to the path of the closed record. */
export async function flyOnVirtualTime(flight: DemoFlight, { logDir }: { logDir: string }): Promise<string> {
  const config = configSchema.parse({ log_dir: logDir });
  const kernel = new Kernel(config, LINKS);
  const log = await FlightLog.open({
    directory: logDir,
    config,
    key: demoKey(),
    links: LINKS,
    snapshot: kernel.snapshot(),
    onProblem: (message) => process.stderr.write(`baudguard: ${message}\n`),
  });

  function step(event: KernelEvent): void {
    for (const effect of kernel.step(event)) {
      if (effect.type === 'send') {
        (effect.link === AGENT_LINK ? flight.agent : flight.vehicle).receive(effect.bytes);
      } else {
        log.write(effect.record);
        flight.noteRecord(effect.record);
      }
    }
  }

  try {
    for (let timeNs = 0; !flight.isOver; timeNs += STEP_NS) {
      const { fromVehicle, fromAgent } = flight.advanceTo(timeNs / 1e9);
      for (const bytes of fromVehicle) step({ type: 'frame', timeNs, link: 'autopilot', bytes });
      for (const bytes of fromAgent) step({ type: 'frame', timeNs, link: AGENT_LINK, bytes });
      step({ type: 'tick', timeNs });
    }
  } finally {
    await log.close();
  }
  return log.path;
}
