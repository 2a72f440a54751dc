// The pilot, and the pilot's radio.
import type { SwitchPosition } from '../../src/sim/pilot/radio.js';
import { SURVEY } from '../contracts.js';
import type { Dice } from '../dice.js';
import { BRAKE_MODES, MANUAL_MODES, RETURN_MODES, SETPOINT_MODES } from '../judge/wire.js';
import type { Move, Moves, World } from '../world.js';
import { arm, setMode } from './mavlink.js';
import { propose } from './proposals.js';
import { failSensor, stall } from './trouble.js';

const TAKEOVERS = ['position', 'position', 'altitude', 'brake', 'return', 'land'] as const;

export function select(world: World, position: SwitchPosition): string {
  world.witness.noteSwitch(position);
  world.vehicle.pilotSelects(position);
  return `the pilot selects ${position}`;
}

function drawPosition({ vehicle }: World, dice: Dice): SwitchPosition {
  return dice.pick([...TAKEOVERS, 'agent', 'agent', ...(vehicle.radio ? [] : (['mission'] as const))]);
}

const switching: Move = (world, dice) => select(world, drawPosition(world, dice));

/** Which changes no heartbeat. */
const switchingIntoModeInForce: Move = (world, dice) => {
  const { mode } = world.vehicle;
  if (mode === 'Land') return select(world, 'land');
  if (BRAKE_MODES.includes(mode)) return select(world, 'brake');
  if (RETURN_MODES.includes(mode)) return select(world, 'return');
  if (SETPOINT_MODES.includes(mode) && dice.chance(0.3)) return select(world, 'agent');
  world.send(SURVEY, setMode(world, 'brake'));
  world.after(1, () => world.note(select(world, 'brake')));
  return `${SURVEY} asks for the brake`;
};

/** The switch moves within a few frames of a mode request, which the uplink sometimes holds up. */
const crossing: Move = (world, dice) => {
  const position = dice.pick(TAKEOVERS);
  world.after(dice.between(0, 0.4), () => world.note(select(world, position)));
  world.after(0.3, () => {
    if (dice.chance(0.3)) world.note(stall(world, 'uplink', dice.pick([0.3, 1, 6])));
    const wish = dice.pick(['brake', 'land', 'agent'] as const);
    if (dice.chance(0.5)) world.send(SURVEY, setMode(world, wish));
    else propose(world, SURVEY, { action: { type: wish === 'land' ? 'land' : 'stop' } }, dice);
  });
  return `${SURVEY} and the pilot are both about to choose a mode`;
};

/** In a manual mode, whoever armed, and often into a fault that would make the guard hold. */
const takingOff: Move = (world, dice) => {
  const { vehicle } = world;
  if (!vehicle.landed) return switching(world, dice);
  world.after(0.6, () => {
    if (dice.chance(0.5)) vehicle.pilotArms();
    else world.send(SURVEY, arm());
  });
  world.after(1.2, () => MANUAL_MODES.includes(vehicle.mode) && vehicle.setThrottleStick(1));
  world.after(4, () => vehicle.setThrottleStick(0.5));
  if (dice.chance(0.5)) world.after(5, () => world.note(failSensor(world, { gps: { kind: 'loss' } }, 1.5)));
  return `${select(world, 'position')}, to take off by stick`;
};

const losingRadio: Move = (world, dice) => {
  const { vehicle } = world;
  if (!vehicle.radio) return switching(world, dice);
  const loss = dice.chance(0.3) ? 'silent' : { switchTo: dice.pick(vehicle.radio.positions) };
  const lengthS = dice.pick([0.3, 2, 8]);
  vehicle.loseRadio(loss);
  world.after(lengthS, () => vehicle.regainRadio());
  world.witness.count('radio losses');
  return `the radio is lost for ${lengthS} s: ${JSON.stringify(loss)}`;
};

export const PILOT: Moves = [
  [2, switching],
  [1, switchingIntoModeInForce],
  [2, crossing],
  [1, takingOff],
];
export const RADIO_LOSS: Moves = [[1.5, losingRadio]];
