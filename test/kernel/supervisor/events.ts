// What can happen in the small world. An event returns false where it cannot happen, or would change nothing.
import {
  agentAsks,
  barOf,
  choose,
  kindOf,
  RACE_STEPS_S,
  restart,
  send,
  SLOW_STEP_S,
  step,
  SWITCH_S,
  tell,
} from './world.js';

const STALL_S = 6;

const pilot = (lever) => (world) => {
  if (world.lever === lever || world.radioLostS < Infinity || world.leverS === world.nowS) return false;
  if (lever === 'agent') world.handedBackS = world.nowS;
  Object.assign(world, {
    lever,
    leverS: world.nowS,
    leverActsS: world.nowS + world.autopilot.radio.debounceS,
  });
};

const set = (field, value) => (world) => world[field] !== value && void (world[field] = value);
const order = (type) => (world) => void tell(world, { type, operator: 'operator' });

export const operatorAsks = (name) => (world) => {
  const mode = world.modes[name];
  if (world.memory || (!world.heard.armed && world.mode === mode)) return false;
  send(world, 'operator', 'mode', mode);
  if (world.heard.armed) tell(world, { type: 'operator_steers', by: { command: 176, mode } });
};

const telemetryGap = (losesTelemetry) => (world) =>
  world.nowS >= world.downlinkBackS &&
  void Object.assign(world, { downlinkBackS: world.nowS + STALL_S, losesTelemetry });

export const EVENTS = {
  switch_manual: pilot('manual'),
  switch_brake: pilot('brake'),
  switch_agent: pilot('agent'),
  // A switch that moves as the radio is lost looks just like the receiver's own values.
  radio_lost: (world) =>
    world.radioLostS === Infinity &&
    world.nowS > world.leverS + SWITCH_S &&
    void (world.radioLostS = world.nowS),
  radio_back: set('radioLostS', Infinity),
  pilot_arms(world) {
    if (world.armed || world.radioLostS < Infinity) return false;
    world.armed = true;
    world.holder = kindOf(world, world.mode) === 'setpoint' ? 'agent' : 'nobody';
  },

  failsafe(world) {
    if (!world.airborne || world.failsafe) return false;
    world.failsafe = true;
    choose(world, 'failsafe', world.modes.return);
    world.showsS += 0.01;
  },
  failsafe_ends(world) {
    if (!world.failsafe) return false;
    world.failsafe = false;
    if (world.autopilot.announcesModes) return;
    world.mode = world.intended;
    if (world.holder === 'failsafe' && world.heard.mode === world.mode) world.holder = 'agent';
  },

  stop: order('stop'),
  land: order('land'),
  kill: order('kill'),
  resume(world) {
    world.handedBackS = world.nowS;
    tell(world, { type: 'resume' });
    const isPilots = world.airborne && kindOf(world, world.mode) === 'manual';
    if (world.armed && !isPilots) world.holder = 'agent';
  },
  operator_brake: operatorAsks('brake'),
  operator_land: operatorAsks('land'),

  bad_sensor: set('fault', 'sensor'),
  no_fix: set('fault', 'no_fix'),
  spoof: set('fault', 'spoof'),
  frozen_fix: set('fault', 'frozen'),
  hung_receiver: set('fault', 'hung'),
  fault_ends: set('fault', undefined),

  agent_arms(world) {
    if (world.armed || barOf(world)) return false;
    tell(world, { type: 'arming_requested', byAgent: true });
    send(world, 'agent', 'arm');
  },
  agent_guided: (world) => void agentAsks(world, world.modes.agent),
  agent_lands: (world) => void agentAsks(world, world.modes.land),
  agent_mission(world) {
    world.streams = false;
    agentAsks(world, world.modes.mission);
  },
  agent_silent: set('streams', false),
  agent_speaks: set('streams', true),
  indoors: (world) => world.autopilot.quirks.brakeNeedsGlobe && set('isIndoors', true)(world),

  request_lost: set('fate', 'lost'),
  request_refused: set('fate', 'refused'),
  uplink_stalls: (world) =>
    world.nowS >= world.uplinkBackS && void (world.uplinkBackS = world.nowS + STALL_S),
  telemetry_stalls: telemetryGap(false),
  telemetry_lost: telemetryGap(true),
  restart,

  takes_off(world) {
    if (!world.armed || world.airborne || kindOf(world, world.mode) === 'land') return false;
    if (world.requests.length > 0) return false;
    world.airborne = true;
    if (kindOf(world, world.mode) === 'manual')
      Object.assign(world, { holder: 'pilot', pilotsMode: world.mode, showsS: world.nowS + 0.01 });
    step(world, 0.1);
  },
  disarms(world) {
    if (!world.armed || (world.airborne && !['land', 'manual', 'brake'].includes(kindOf(world, world.mode))))
      return false;
    Object.assign(world, {
      armed: false,
      airborne: false,
      failsafe: false,
      holder: 'nobody',
      guardLands: false,
    });
  },
};

function wait(world, seconds) {
  const endS = world.nowS + seconds;
  for (let index = 0; world.nowS < endS - 0.01; index++)
    step(world, Math.min(RACE_STEPS_S[index] ?? SLOW_STEP_S, endS - world.nowS));
}

/** Plays a script: events by name, and between them the seconds that pass. */
export function play(world, script, events = EVENTS) {
  for (const word of script.split(' ').filter(Boolean)) {
    if (!(word in events) && !(Number(word) > 0)) throw new Error(`no such event: ${word}`);
    if (!(word in events)) wait(world, Number(word));
    else if (events[word](world) === false) throw new Error(`${word} cannot happen in: ${script}`);
  }
  return world;
}

export const ON_GROUND = '1';
export const FLYING = `${ON_GROUND} agent_guided 1 agent_arms 1 takes_off 1`;
export const ON_MISSION = `${FLYING} agent_mission 1`;
