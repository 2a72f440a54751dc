// How long the kernel takes to judge a proposal, and a raw setpoint, under a contract with 100 zones.
// Usage: npm run bench:validation
import { common } from 'node-mavlink';
import { Kernel } from '../src/kernel/kernel.js';
import { proposalSchema } from '../src/schema/action.js';
import { configSchema } from '../src/schema/config.js';
import { agentSchema } from '../src/schema/contract.js';
import type { Effect, KernelEvent, LinkName } from '../src/schema/events.js';
import { toGeo } from '../src/sim/physics/geodesy.js';
import { build, FrameWriter } from '../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { AUTOPILOT_LINK, ClosedLoop } from '../src/tools/closed-loop/closed-loop.js';

const TARGET_MS = 1;
const [WARM_UP, SAMPLES] = [2000, 10_000];
const VELOCITY_ONLY = 0x0dc7;
const LINKS: LinkName[] = [{ id: 'survey', role: 'agent' }];

function place(northM: number, eastM: number): number[] {
  const { latitudeDeg, longitudeDeg } = toGeo([northM, eastM, 0]);
  return [latitudeDeg, longitudeDeg];
}

/** A grid of 10 by 10, 40 m apart, around home: circles, and stars with 12 corners. */
const ZONES = Array.from({ length: 100 }, (_, index) => {
  const [northM, eastM] = [(index % 10) * 40 - 180, Math.floor(index / 10) * 40 - 180];
  const name = `zone ${index}`;
  if (index % 2 === 0) return { name, center: place(northM, eastM), radius_m: 15 };
  const corner = (_: unknown, turn: number) => {
    const [radiusM, angleRad] = [turn % 2 === 0 ? 18 : 8, (turn * Math.PI) / 6];
    return place(northM + radiusM * Math.cos(angleRad), eastM + radiusM * Math.sin(angleRad));
  };
  return { name, polygon: Array.from({ length: 12 }, corner) };
});

const AGENT = agentSchema.parse({
  agent_id: 'survey',
  version: '1',
  created_by: 'bench',
  created_at: '2026-01-01',
  mission: 'Be judged.',
  contract: {
    role: 'EXECUTOR',
    allowed_actions: ['goto', 'route', 'setpoints'],
    max_speed_mps: 8,
    max_altitude_above_home_m: 40,
    max_distance_from_home_m: 500,
    prohibited_zones: ZONES,
    suspend_after: { violations: 1000, within_s: 1 },
  },
});

/** A kernel whose vehicle hovers at home. Time all but stands still from then on, so it stays there. */
function hovering(): { kernel: Kernel; timeNs: number } {
  const vehicle = new SimulatedVehicle({ autopilot: 'px4', airborne: 10 });
  const entry = {
    ...AGENT,
    mission_context_hash: 'hash',
    tokens: null,
    suspension: null,
    revision: 0,
  };
  const loop = new ClosedLoop({ vehicle, config: configSchema.parse({}), links: LINKS });
  loop.give({ type: 'registry', run_id: 'bench', agents: [entry] });
  let timeNs = 0;
  for (; timeNs < 4e9; timeNs += 1e7) {
    loop.advanceTo(timeNs / 1e9);
    loop.tick();
  }
  return { kernel: loop.kernel, timeNs };
}

/** From the record of the flow or of the frame. An aborted flow is the one before. */
function outcomeOf(effects: Effect[]): string {
  const reasons = effects.flatMap((effect) => {
    if (effect.type !== 'record') return [];
    const { topic, message } = effect.record;
    if (topic === '/flows')
      return message.state === 'ABORTED' ? [] : (message.reasons[0]?.code ?? 'accepted');
    return topic === '/mavlink/frames' && message.link === 'survey' ? (message.reason ?? 'accepted') : [];
  });
  return reasons[0] ?? 'nothing';
}

/** Returns the 99th percentile. Each event must have the outcome that the row is meant to time. */
function measure(
  name: string,
  outcome: string,
  eventAt: (index: number, timeNs: number) => KernelEvent,
): number {
  const { kernel: first, timeNs } = hovering();
  const snapshot = first.snapshot();
  let kernel = first;
  const timesMs: number[] = [];
  for (let index = 0; index < WARM_UP + SAMPLES; index++) {
    // Before the agent has been refused often enough to be suspended.
    if (index % 500 === 0)
      kernel = new Kernel(configSchema.parse({}), [AUTOPILOT_LINK, ...LINKS], { snapshot });
    const event = eventAt(index, timeNs + index);
    const startMs = performance.now();
    const effects = kernel.step(event);
    const tookMs = performance.now() - startMs;
    if (index < WARM_UP) continue;
    if (outcomeOf(effects) !== outcome) throw new Error(`${name}: ${outcomeOf(effects)}, not ${outcome}`);
    timesMs.push(tookMs);
  }
  timesMs.sort((a, b) => a - b);
  const [p50 = NaN, p99 = NaN] = [0.5, 0.99].map((share) => timesMs[Math.floor(share * SAMPLES)]);
  console.log(`${name.padEnd(46)} p50 ${p50.toFixed(3)} ms   p99 ${p99.toFixed(3)} ms`);
  return p99;
}

function proposing(action: (index: number) => unknown) {
  return (index: number, timeNs: number): KernelEvent => {
    const proposal = proposalSchema.parse({
      mission_context_hash: 'hash',
      confidence: 1,
      action: action(index),
    });
    return {
      type: 'proposal',
      timeNs,
      dfid: `flow-${index}`,
      agent_id: 'survey',
      proposal,
    };
  };
}

function streaming(vx: number, vy: number) {
  const fields = {
    targetSystem: 1,
    coordinateFrame: 1,
    typeMask: VELOCITY_ONLY,
    vx,
    vy,
  };
  const writer = new FrameWriter({ systemId: 1, componentId: 191 });
  const bytes = writer.encode(build(common.SetPositionTargetLocalNed, fields));
  return (_index: number, timeNs: number): KernelEvent => ({
    type: 'frame',
    timeNs,
    link: 'survey',
    bytes,
  });
}

const at = (northM: number, eastM: number) => ({
  north_of_home_m: northM,
  east_of_home_m: eastM,
  altitude_above_home_m: 10,
});
/** Up and down the lanes between the zones. */
const LANES = [0, 40, 80, 120, 160].flatMap((eastM, lane) =>
  (lane % 2 === 0 ? [lane === 0 ? 0 : -200, 200] : [200, -200]).map((northM) => at(northM, eastM)),
);

const worstMs = Math.max(
  measure(
    'Proposal: a goto, accepted',
    'accepted',
    proposing(() => ({ type: 'goto', ...at(190, 0) })),
  ),
  measure(
    'Proposal: a route of 10 legs, accepted',
    'accepted',
    proposing(() => ({ type: 'route', waypoints: LANES })),
  ),
  measure(
    'Proposal: a goto through 5 zones, rejected',
    'prohibited_zone',
    proposing((index) => ({ type: 'goto', ...at(190 + index / 1e4, 190) })),
  ),
  measure('Raw setpoint, passed', 'accepted', streaming(8, 0)),
  measure('Raw setpoint, refused', 'limit_exceeded', streaming(8, 8)),
);
console.log(`The worst p99 is ${worstMs < TARGET_MS ? 'within' : 'OVER'} the target of ${TARGET_MS} ms.`);
process.exitCode = worstMs < TARGET_MS ? 0 : 1;
