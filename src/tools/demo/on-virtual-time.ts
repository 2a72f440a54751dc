import { FlightLog } from '../../record/flight-log.js';
import { configSchema } from '../../schema/config.js';
import { ClosedLoop } from '../closed-loop/closed-loop.js';
import type { DemoFlight } from './flight.js';
import { demoKey } from './key.js';
import { AGENT_ID, MISSION_HASH } from './mission.js';

const STEPS_PER_S = 100;
/** Nobody can rule on virtual time, so this stands in for the operator, and overrides. */
const STAND_IN = 'scripted-operator';
const RULING_DELAY_NS = 3e9;

/** Flies through the daemon's kernel and record, with no waiting. Resolves to the path of the closed record. */
export async function flyOnVirtualTime(flight: DemoFlight, { logDir }: { logDir: string }): Promise<string> {
  const config = configSchema.parse({ log_dir: logDir });
  const loop = new ClosedLoop({
    vehicle: flight.vehicle,
    config,
    links: [{ id: AGENT_ID, role: 'agent' }],
    onSend(link, bytes) {
      if (link === AGENT_ID) flight.agent.receive(bytes);
    },
    onRecord(record) {
      log.write(record);
      flight.noteRecord(record);
    },
  });
  const log: FlightLog = await FlightLog.open({
    directory: logDir,
    config,
    key: demoKey(),
    links: loop.links,
    snapshot: loop.kernel.snapshot(),
    onProblem: (message) => process.stderr.write(`baudguard: ${message}\n`),
  });

  try {
    const { entry, site } = flight.setting;
    const agent = {
      ...entry,
      mission_context_hash: MISSION_HASH,
      tokens: null,
      suspension: null,
      revision: 0,
    };
    loop.give({
      type: 'registry',
      run_id: 'demo',
      agents: [agent],
      site: site && { ...site, version: 1, set_at: entry.created_at },
    });
    let proposals = 0;
    for (let step = 0; !flight.isOver; step++) {
      loop.advanceTo(step / STEPS_PER_S);
      const { fromAgent, proposal } = flight.advanceTo(loop.nowS);
      for (const bytes of fromAgent) loop.give({ type: 'frame', link: AGENT_ID, bytes });
      if (proposal)
        loop.give({ type: 'proposal', dfid: `proposal-${++proposals}`, agent_id: AGENT_ID, proposal });
      const { flow } = flight.proposer;
      if (flow?.state === 'ESCALATED' && loop.kernelNs >= flow.changed_ns + RULING_DELAY_NS) {
        loop.give({ type: 'ruling', dfid: flow.dfid, operator: STAND_IN, ruling: { ruling: 'OVERRIDE' } });
      }
      loop.tick();
    }
  } finally {
    await log.close();
  }
  return log.path;
}
