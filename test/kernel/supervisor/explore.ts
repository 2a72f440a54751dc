// Plays every order of events, up to a bound, and holds each state on the way to the rules.
import { EVENTS, play } from './events.js';
import { afterCycle, atRest, Broken, onSend, onSupervised } from './rules.js';
import { newWorld, RACE_STEPS_S, SLOW_STEP_S, step } from './world.js';

/** Longer than a hold, the wait of its latch and the requests that follow. */
const QUIET_S = 7;
const NOT_STATE = new Set(['autopilot', 'modes', 'nowS', 'heard', 'decision', 'reading', 'facts']);

/** At rest every time is long past or of this cycle, and how long past no longer matters. */
function keyOf(world) {
  const age = (timeS) => (Number.isFinite(timeS) ? world.nowS - timeS < 1 : timeS > 0);
  const { supervisor, ...rest } = world;
  const truth = Object.entries(rest).filter(([name]) => !NOT_STATE.has(name));
  return JSON.stringify([supervisor, Object.fromEntries(truth)], (name, value) =>
    name.endsWith('S') && value !== undefined ? [value].flat().map(age) : value,
  );
}

/**
 * From each start, `events` events in every order. Up to `races` of them come while the last is still being
 * answered, and the others once all is at rest. It stops as the rule `until` is broken, or else any.
 */
export function explore(autopilot, starts, { events, races, until, ...more }) {
  const found = { states: 0, resting: new Map(), edges: new Set(), broken: [] };
  let isOver = false;
  const noteEdges = (world, supervised) => {
    const { path } = supervised;
    for (let index = 1; index < path.length; index++)
      if (path[index - 1] !== path[index]) found.edges.add(`${path[index - 1]} ${path[index]}`);
    onSupervised(world, supervised);
  };

  function cycle(world, seconds) {
    afterCycle(step(world, seconds));
    found.states++;
  }

  function follow(world, script, eventsLeft, racesLeft) {
    const eventS = world.nowS;
    const since = () => `${script} ${+(world.nowS - eventS).toFixed(1) || ''}`.trim();
    for (const seconds of RACE_STEPS_S) {
      if (racesLeft > 0) branch(world, since(), eventsLeft, racesLeft - 1);
      cycle(world, seconds);
    }
    const restS = Math.max(eventS, world.uplinkBackS, world.downlinkBackS) + QUIET_S;
    while (world.nowS < restS) cycle(world, SLOW_STEP_S);
    atRest(world);
    const key = keyOf(world);
    const before = found.resting.get(key) ?? [];
    if (before.some(([had, hadRaces]) => had >= eventsLeft && hadRaces >= racesLeft)) return;
    found.resting.set(key, [...before, [eventsLeft, racesLeft]]);
    if (eventsLeft > 0) waiting.push([world, since(), eventsLeft, racesLeft]);
  }

  function branch(from, script, eventsLeft, racesLeft) {
    for (const [name, happen] of eventsLeft > 0 ? Object.entries(EVENTS) : []) {
      if (isOver) return;
      const world = { ...from };
      try {
        if (happen(world) !== false) follow(world, `${script} ${name}`, eventsLeft - 1, racesLeft);
      } catch (error) {
        if (!(error instanceof Broken)) throw error;
        found.broken.push({ rule: error.message, script: `${script} ${name}` });
        isOver = error.message === (until ?? error.message);
      }
    }
  }

  const start = (script) => play(newWorld(autopilot, { onSend, onSupervised: noteEdges, ...more }), script);
  const waiting = starts.map((script) => [start(script), script, events, races]);
  for (const each of waiting) branch(...each);
  return found;
}
