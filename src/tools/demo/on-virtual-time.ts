import { Kernel } from '../../kernel/kernel.js';
import { FlightLog } from '../../record/flight-log.js';
import { configSchema } from '../../schema/config.js';
import type { KernelEvent, LinkName } from '../../schema/events.js';
import type { DemoFlight } from './flight.js';
import { demoKey } from './key.js';
import { AGENT_ID, MISSION_HASH, AGENT_ENTRY } from './mission.js';

const STEP_NS = 10e6;
/** Nobody can rule on virtual time, so this stands in for the operator, and overrides. */
const STAND_IN = 'scripted-operator';
const RULING_DELAY_NS = 3e9;
const LINKS: LinkName[] = [
  { id: 'autopilot', role: 'autopilot' },
  { id: AGENT_ID, role: 'agent' },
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
        (effect.link === AGENT_ID ? flight.agent : flight.vehicle).receive(effect.bytes);
      } else {
        log.write(effect.record);
        flight.noteRecord(effect.record);
      }
    }
  }

  try {
    const agent = {
      ...AGENT_ENTRY,
      mission_context_hash: MISSION_HASH,
      tokens: null,
      suspension: null,
      revision: 0,
    };
    step({ type: 'registry', timeNs: 0, run_id: 'demo', agents: [agent] });
    let proposals = 0;
    for (let timeNs = 0; !flight.isOver; timeNs += STEP_NS) {
      const { fromVehicle, fromAgent, proposal } = flight.advanceTo(timeNs / 1e9);
      for (const bytes of fromVehicle) step({ type: 'frame', timeNs, link: 'autopilot', bytes });
      for (const bytes of fromAgent) step({ type: 'frame', timeNs, link: AGENT_ID, bytes });
      if (proposal)
        step({ type: 'proposal', timeNs, dfid: `proposal-${++proposals}`, agent_id: AGENT_ID, proposal });
      const { flow } = flight.proposer;
      if (flow?.state === 'ESCALATED' && timeNs >= flow.changed_ns + RULING_DELAY_NS) {
        step({ type: 'ruling', timeNs, dfid: flow.dfid, operator: STAND_IN, ruling: { ruling: 'OVERRIDE' } });
      }
      step({ type: 'tick', timeNs });
    }
  } finally {
    await log.close();
  }
  return log.path;
}
