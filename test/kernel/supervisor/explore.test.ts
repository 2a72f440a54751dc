// Every order of events up to a bound, through the real state machine and tracker.
// The bound is any two events from each start. BAUDGUARD_EXPLORE_EVENTS=3 takes about twenty times as long.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { supervise } from '../../../src/kernel/supervisor/supervisor.js';
import { FLYING, ON_GROUND, ON_MISSION } from './events.js';
import { explore } from './explore.js';
import { AUTOPILOTS } from './world.js';

const BOUND = { events: Number(process.env.BAUDGUARD_EXPLORE_EVENTS ?? 2), races: 1 };
const STARTS = {
  disarmed: ON_GROUND,
  armedByAgent: `${ON_GROUND} agent_arms 1`,
  flying: FLYING,
  onMission: ON_MISSION,
  parked: `${FLYING} agent_silent bad_sensor 1.4 fault_ends 3`,
  braking: `${FLYING} bad_sensor 1.4`,
  holding: `${FLYING} no_fix 1.4`,
  stopped: `${FLYING} stop 2`,
  landing: `${FLYING} land 2`,
  descending: `${FLYING} spoof 5`,
  catching: `${FLYING} frozen_fix 7.4`,
  pilotFlies: `${FLYING} switch_manual 2`,
};

const results = new Map();
function explored(autopilot) {
  if (!results.has(autopilot)) results.set(autopilot, explore(autopilot, Object.values(STARTS), BOUND));
  return results.get(autopilot);
}

/** Each puts a fault back, by what it keeps from the supervisor or changes in it. */
const FAULTS = {
  "a manual mode is the agent's if the agent armed": [
    'armedByAgent',
    'nothing moves a vehicle that a human is known to have',
    (last, signal, setting) => {
      const reading = signal.reading && { ...signal.reading, agentIsOnSticks: true };
      return supervise(last, { ...signal, reading }, setting);
    },
  ],
  'a switch that changes no heartbeat is not seen': [
    'braking',
    'no mode is asked for over a switch that telemetry has shown',
    (last, signal, setting) => supervise(last, { ...signal, switches: undefined }, setting),
  ],
  "the agent's Land is a fact once it is sent": [
    'requestLost',
    'no target stays in force in drift',
    (last, signal, setting) => {
      const { by, mode } = signal;
      if (by === 'agent' && mode === setting.modes.land) setting.reading = { landing: true };
      return supervise(last, signal, setting);
    },
  ],
  'a request is forgotten after 3 s': [
    'onMission',
    'only a human ends a latch',
    ({ state, modes }, signal, setting) => {
      const pending = modes.pending.filter(({ lastS }) => setting.nowS - lastS < 3);
      return supervise({ state, modes: { ...modes, pending } }, signal, setting);
    },
  ],
  'disarming ends a latch': [
    'landing',
    'only a human ends a latch',
    (last, signal, setting) => {
      const next = supervise(last, signal, setting);
      const isDisarmed = next.supervisor.state.name === 'disarmed';
      return isDisarmed ? { ...next, supervisor: { ...next.supervisor, state: { name: 'disarmed' } } } : next;
    },
  ],
};

describe.each(Object.keys(AUTOPILOTS))('%s', (autopilot) => {
  it('keeps every rule in every state within the bound', { timeout: 3_600_000 }, () => {
    const { broken, states, resting } = explored(autopilot);
    console.log(`${autopilot}: ${states} states checked, ${resting.size} distinct ones at rest`);
    expect(broken).toEqual([]);
  });

  it.each(Object.keys(FAULTS))('breaks a rule where %s', (name) => {
    const [start, rule, faulty] = FAULTS[name];
    const script = { ...STARTS, requestLost: `${FLYING} request_lost` }[start];
    const { broken } = explore(autopilot, [script], { ...BOUND, supervise: faulty, until: rule });
    expect(broken.map((each) => each.rule)).toContain(rule);
  });
});

/** The arrows of the diagram. One that starts or ends at a box stands for each state in it. */
function arrowsIn(markdown) {
  const diagram = /```mermaid\nstateDiagram-v2\n(.*?)```/s.exec(markdown)[1];
  const boxes = new Map(
    [...diagram.matchAll(/state (\w+) \{(.*?)\}/gs)].map(([, box, body]) => [
      box,
      [...new Set(body.replace(/:.*/g, '').match(/\w+/g))],
    ]),
  );
  const [...arrows] = diagram.matchAll(/(\w+) --> (\w+)/g);
  const statesOf = (name) => boxes.get(name) ?? [name];
  return arrows.map(([arrow, from, to]) => ({
    arrow,
    edges: statesOf(from).flatMap((each) => statesOf(to).map((other) => `${each} ${other}`)),
  }));
}

it('changes state along every arrow of the diagram in docs/development.md, and along no other', () => {
  const arrows = arrowsIn(readFileSync(new URL('../../../docs/development.md', import.meta.url), 'utf8'));
  const taken = new Set(Object.keys(AUTOPILOTS).flatMap((autopilot) => [...explored(autopilot).edges]));
  const drawn = new Set(arrows.flatMap(({ edges }) => edges));
  expect([...taken].filter((edge) => !drawn.has(edge)).sort()).toEqual([]);
  expect(
    arrows.filter(({ edges }) => !edges.some((edge) => taken.has(edge))).map(({ arrow }) => arrow),
  ).toEqual([]);
});
