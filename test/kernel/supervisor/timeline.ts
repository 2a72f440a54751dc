// Plays one script in the small world, and tells what the supervisor did, in the words of timelines.txt.
import { whoseMode } from '../../../src/kernel/supervisor/mode-requests.js';
import { latchOf } from '../../../src/kernel/supervisor/state.js';
import * as view from '../../../src/kernel/supervisor/view.js';
import { EVENTS, FLYING, ON_GROUND, ON_MISSION, operatorAsks, play } from './events.js';
import { linkOf, nameOf, newWorld, send, SET_MODE, tell } from './world.js';

const STARTS = { FLYING, ON_GROUND, ON_MISSION };
const signal = (fields) => (world) => tell(world, fields);
const requests = (by, name) => (world) => send(world, by, 'mode', world.modes[name]);

/** Too rare, or too like another, to be worth exploring in every order. */
const MORE_EVENTS = {
  park: signal({ type: 'park' }),
  release: signal({ type: 'release' }),
  operator_sticks: signal({ type: 'operator_steers', by: 'sticks' }),
  operator_setpoint: signal({ type: 'operator_steers', by: 'setpoint' }),
  operator_goto: signal({ type: 'operator_steers', by: { command: 192, mode: undefined } }),
  goto_refused: signal({ type: 'answered', command: 192, accepted: false, toGuard: false }),
  mode_refused: signal({ type: 'answered', command: SET_MODE, accepted: false, toGuard: true }),
  operator_manual: requests('operator', 'manual'),
  operator_guided: requests('operator', 'agent'),
  operator_target(world) {
    requests('operator_target', 'agent')(world);
    tell(world, { type: 'operator_steers', by: 'setpoint' });
  },
  operator_arms: signal({ type: 'arming_requested', byAgent: false }),
  operator_returns: operatorAsks('return'),
  operator_mission: operatorAsks('mission'),
  agent_takes_over: requests('agent_taking_over', 'agent'),
  agent_target: signal({ type: 'agent_steers', isTarget: true, mode: undefined }),
  agent_sticks: signal({ type: 'agent_steers', isTarget: false, mode: undefined }),
  agent_goto: (world) => tell(world, { type: 'agent_steers', isTarget: true, mode: world.modes.agent }),
  agent_manual: requests('agent', 'manual'),
  agent_returns: (world) => tell(world, { type: 'agent_ends', ending: 'return' }),
  brake_withheld: (world) =>
    tell(world, {
      type: 'mode_requested',
      mode: world.modes.brake,
      by: 'guard',
      command: SET_MODE,
      withheld: true,
    }),
  bug(world) {
    const wanted = tell(world, { type: 'failed', mayBrake: !world.fault })?.mode;
    if (wanted) send(world, 'guard', 'mode', wanted.mode);
  },
  evidence_lost: (world) => (world.memory = { ...world.memory, lostEvidence: true }),
  has_flown: (world) => (world.memory = { ...world.memory, agentHasFlown: true }),
};

/** `facts.obeys=false` and `mode=land` set a part of the world. */
function assignment(word) {
  const [, owner, field, text] = /^(?:(\w+)\.)?(\w+)=(.+)$/.exec(word);
  return (world) => {
    const value = /^[a-z]/.test(text) && !/^(true|false)$/.test(text) ? text : JSON.parse(text);
    const given = field === 'mode' || field === 'intended' ? world.modes[value] : value;
    if (owner) world[owner] = { ...world[owner], [field]: given };
    else world[field] = given;
  };
}

/** The names of all that the view says yes to. */
function look(world) {
  const { supervisor, autopilot } = world;
  const watched = { state: { supervisor }, autopilot };
  const ofWatched = ['isSeenLanding', 'isArming', 'isInOurCare', 'isSettled'];
  const ofSupervisor = [
    'isKilled',
    'isLatched',
    'isStoppedByHuman',
    'isKilling',
    'isDescending',
    'isParked',
    'isFallingBack',
    'hasLeftItToLand',
  ];
  const names = [
    ...ofWatched.filter((name) => view[name](watched)),
    ...[...ofSupervisor, 'isInterrupted', 'modeToRestore'].filter((name) => view[name](supervisor)),
    ...['holderOf', 'latchCauseOf', 'barOf', 'endingOf'].flatMap((name) => view[name](supervisor) ?? []),
    ...(view.holdUnderWay(supervisor) ? [`hold:${view.holdUnderWay(supervisor).cause}`] : []),
    `mode:${whoseMode(supervisor.modes, linkOf(world), autopilot)}`,
    ...(supervisor.modes.agentHasFlown ? ['agentHasFlown'] : []),
  ];
  return `[${names.join(' ')}]`;
}

function wordsFor({ state }) {
  const cause = latchOf(state)?.cause;
  return `${state.name}${state.human ? `:${state.human}` : ''}${cause ? `(${cause})` : ''}`;
}

function wordsForDecision({ kind, reason, command }) {
  const { type = '', why, sinks, level } = command ?? {};
  return `${kind}/${reason}${type && '+'}${why ?? type}${sinks ? '_sinks' : ''}${level ? '_level' : ''}`;
}

/** What follows the bar is told: each new state and decision, `!notice`, `>mode` asked for, and `?` the view. */
export function timeline(autopilot, script) {
  const [before, told] = script.replace(/[A-Z_]{6,}/, (name) => STARTS[name]).split('|');
  const assignments = script.split(' ').filter((word) => word.includes('='));
  const lines = new Map();
  const events = {
    ...EVENTS,
    ...MORE_EVENTS,
    ...Object.fromEntries(assignments.map((word) => [word, assignment(word)])),
    '?': (world) => say(look(world)),
  };
  const world = newWorld(autopilot);
  const last = {};
  let startS = NaN;

  function say(words, topic?) {
    if (topic && last[topic] === words) return;
    last[topic] = words;
    if (Number.isNaN(startS)) return;
    const time = (world.nowS - startS).toFixed(1);
    lines.set(time, `${lines.get(time) ?? time} ${words}`);
  }

  world.onSupervised = (_world, { supervisor, notices, decision }) => {
    say(wordsFor(supervisor), 'state');
    for (const { code } of notices) say(`!${code}`);
    if (decision) say(wordsForDecision(decision), 'decision');
  };
  world.onSend = (_world, { by, mode }) =>
    mode !== undefined && say(`${by === 'guard' ? '' : by}>${nameOf(world, mode)}`);
  startS = play(world, before, events).nowS;
  play(world, told, events);
  return [...lines.values()];
}
