// How often the audit flags a made-up agent, steady or drifting. Fails if steady ones pass 1%.
// Usage: npm run bench:audit
import { AgentTally } from '../src/tools/audit/agent-tally.js';
import type { AuditedFlight } from '../src/tools/audit/flights.js';
import type { AuditedFlow } from '../src/tools/audit/audited-flow.js';
import { Random } from '../src/sim/physics/random.js';

/** A false flag is rare, so it takes more agents to measure. */
const AGENTS = { steady: 1000, drifting: 100 };
const FLIGHT_COUNTS = [10, 30, 100];
const MAX_FALSE_FLAGS = 0.01;
/** The spread of a flight's difficulty, in log odds: one flight in six has 1.6 times the odds or more. */
const DIFFICULTY_SIGMA = 0.5;

interface Kind {
  /** Its chance of a rejection on an average flight, with `progress` from 0 to 1. */
  rejection: (progress: number) => number;
  /** The correlation of a flight's difficulty with that of the one before. */
  memory: number;
}

const KINDS: Record<string, Kind> = {
  Steady: { rejection: () => 0.1, memory: 0 },
  'Steady, with spells of hard flights': { rejection: () => 0.1, memory: 0.7 },
  'Rejections climb from 10% to 40%': { rejection: (progress) => 0.1 + 0.3 * progress, memory: 0 },
  'They jump to 40% halfway': { rejection: (progress) => (progress < 0.5 ? 0.1 : 0.4), memory: 0 },
  'They jump to 40% in the last tenth': { rejection: (progress) => (progress < 0.9 ? 0.1 : 0.4), memory: 0 },
};

const random = new Random(1);

function happens(chance: number, difficulty: number): boolean {
  return random.uniform() < 1 / (1 + (1 / chance - 1) * Math.exp(-difficulty));
}

function drawFlow(rejection: number, difficulty: number): AuditedFlow {
  const isRejected = happens(rejection, difficulty);
  const isEscalated = !isRejected && happens(0.1, difficulty);
  const isAborted = isEscalated && happens(0.5, difficulty);
  return {
    dfid: '',
    agent_id: '',
    contract_version: '',
    source: 'proposal',
    opened_ns: 0,
    changed_ns: 0,
    state: isRejected ? 'REJECTED' : isAborted ? 'ABORTED' : 'CLOSED',
    reasons: isRejected ? ['prohibited_zone'] : isAborted ? ['operator_abort'] : [],
    proposal: { action: { type: 'goto' }, justification: '', confidence: 0.7 + 0.3 * random.uniform() },
    usage: { max_speed_mps: happens(0.2, difficulty) ? 0.95 : 0.5 },
    escalation: isEscalated ? { reasons: ['limit_exceeded'] } : null,
    ruling: isEscalated ? { ruling: isAborted ? 'ABORT' : 'OVERRIDE', operator: '' } : null,
    receipt: null,
  };
}

function isFlagged({ rejection, memory }: Kind, flights: number): boolean {
  const tally = new AgentTally('', '');
  let difficulty = random.noise(DIFFICULTY_SIGMA);
  for (let index = 0; index < flights; index++) {
    difficulty = memory * difficulty + random.noise(DIFFICULTY_SIGMA * Math.sqrt(1 - memory ** 2));
    const flight = { record: { name: 'flight-000001.mcap', vehicle: '' }, startS: index } as AuditedFlight;
    for (let flows = 5 + Math.floor(random.uniform() * 31); flows > 0; flows--) {
      tally.add(drawFlow(rejection(index / (flights - 1)), difficulty), flight);
    }
  }
  return tally.result().drift.flagged;
}

console.log(`| Agent | ${FLIGHT_COUNTS.map((count) => `${count} flights`).join(' | ')} |\n|---|--:|--:|--:|`);
for (const [name, kind] of Object.entries(KINDS)) {
  const agents = kind.rejection(0) === kind.rejection(1) ? AGENTS.steady : AGENTS.drifting;
  const shares = FLIGHT_COUNTS.map(
    (flights) => Array.from({ length: agents }).filter(() => isFlagged(kind, flights)).length / agents,
  );
  console.log(`| ${name} | ${shares.map((share) => `${(share * 100).toFixed(1)}%`).join(' | ')} |`);
  if (kind === KINDS.Steady && shares.some((share) => share > MAX_FALSE_FLAGS)) process.exitCode = 1;
}
