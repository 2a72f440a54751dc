// An agent that learns from a rejection. It aims straight at the shed, and bends its route by what it is told.
// Usage: BAUDGUARD_TOKEN=... npx tsx examples/proposing-agent.ts [URL]
import { GuardClient, type Proposal, selfCheck } from 'baudguard/client';

const MAX_ATTEMPTS = 4;
const MARGIN_M = 2;

const guard = new GuardClient({ url: process.argv[2] ?? 'http://127.0.0.1:8080' });
const context = await guard.context();
const altitude_above_home_m = context.vehicle.altitude_above_home_m ?? 10;

const routeVia = (detourEastM: number): Proposal => ({
  mission_context_hash: context.mission_context_hash,
  action: {
    type: 'route',
    waypoints: [
      { north_of_home_m: 3, east_of_home_m: detourEastM, altitude_above_home_m },
      { north_of_home_m: 6, east_of_home_m: 0, altitude_above_home_m },
    ],
  },
  justification: 'The shed is there.',
  confidence: 0.9,
});

let detourEastM = 0;
for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
  const proposal = routeVia(detourEastM);
  // Optional. A limit that is caught here costs none of the agent's few escalations.
  const [doubt] = selfCheck(context, proposal);
  if (doubt) throw new Error(doubt.message);

  const { dfid } = await guard.propose(proposal);
  const { state, reasons } = await guard.waitForFlow(dfid);
  console.log(state, ...reasons.map(({ message }) => message));

  // A zone's reason says how many metres the path went into it.
  const zone = reasons.find(({ code }) => code === 'prohibited_zone');
  if (!zone) break;
  detourEastM += Number(zone.value) + MARGIN_M;
}
