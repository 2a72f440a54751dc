// What a script or a ground station sends on a MAVLink link.
import { common } from 'node-mavlink';
import { HOME } from '../../src/sim/physics/geodesy.js';
import { build, type Message } from '../../src/sim/protocol/codec.js';
import { coordinatesOf, placeAt } from '../contracts.js';
import type { Dice } from '../dice.js';
import { withOddPayload } from '../fuzz/mutate.js';
import type { LinkId, Move, Moves, World } from '../world.js';
import { drawTarget } from './proposals.js';

const { MavCmd, MavFrame } = common;
const TARGET = { targetSystem: 1, targetComponent: 1 };
const [POSITION_ONLY, VELOCITY_ONLY, ATTITUDE_AND_THRUST] = [0x0df8, 0x0dc7, 0x07];
const LOCAL_FRAMES = [
  MavFrame.LOCAL_NED,
  MavFrame.LOCAL_NED,
  MavFrame.BODY_NED,
  MavFrame.BODY_OFFSET_NED,
  MavFrame.LOCAL_OFFSET_NED,
];
const ABOVE_HOME = MavFrame.GLOBAL_RELATIVE_ALT_INT;

/** DO_SET_MODE's second and third parameters. */
const MODES = {
  px4: { agent: [6, 0], brake: [4, 3], mission: [4, 4], land: [4, 6], return: [4, 5], pilot: [3, 0] },
  ardupilot: { agent: [4, 0], brake: [17, 0], mission: [3, 0], land: [9, 0], return: [6, 0], pilot: [5, 0] },
};
type Mode = keyof typeof MODES.px4;

function command(id: common.MavCmd, ...params: number[]): Message {
  const fields = Object.fromEntries(params.map((value, index) => [`_param${index + 1}`, value]));
  return build(common.CommandLong, { ...TARGET, command: id, ...fields });
}

export const arm = (): Message => command(MavCmd.COMPONENT_ARM_DISARM, 1);

export const setMode = ({ plan }: World, mode: Mode): Message =>
  command(MavCmd.DO_SET_MODE, 1, ...MODES[plan.vehicle.autopilot][mode]);

function globalTarget(world: World, dice: Dice): { x: number; y: number; z: number } {
  const { place, heightM } = drawTarget(world, dice);
  const [latitudeDeg, longitudeDeg] = coordinatesOf(place);
  return { x: latitudeDeg * 1e7, y: longitudeDeg * 1e7, z: heightM };
}

function velocity(world: World, dice: Dice): Message {
  const [vx, vy] = placeAt(world.plan.airspace.speedMps * dice.pick([0, 0.5, 0.98, 0.98, 1.5]), dice);
  const vz = dice.pick([0, 0, 0, -1.9, -3.5, 1.5]);
  return build(common.SetPositionTargetLocalNed, {
    ...TARGET,
    coordinateFrame: dice.pick(LOCAL_FRAMES),
    typeMask: VELOCITY_ONLY,
    vx,
    vy,
    vz,
  });
}

function position(world: World, dice: Dice): Message {
  const {
    place: [x, y],
    heightM,
  } = drawTarget(world, dice);
  return build(common.SetPositionTargetLocalNed, {
    ...TARGET,
    coordinateFrame: dice.pick(LOCAL_FRAMES),
    typeMask: POSITION_ONLY,
    x,
    y,
    z: -heightM,
  });
}

function globalPosition(world: World, dice: Dice): Message {
  const { x: latInt, y: lonInt, z: alt } = globalTarget(world, dice);
  return build(common.SetPositionTargetGlobalInt, {
    ...TARGET,
    coordinateFrame: ABOVE_HOME,
    typeMask: POSITION_ONLY,
    latInt,
    lonInt,
    alt,
  });
}

function attitude(_world: World, dice: Dice): Message {
  const halfTiltRad = dice.pick([0, 0.05, 0.15, 0.3]);
  const q = [Math.cos(halfTiltRad), ...placeAt(Math.sin(halfTiltRad), dice), 0];
  return build(common.SetAttitudeTarget, {
    ...TARGET,
    typeMask: ATTITUDE_AND_THRUST,
    q,
    thrust: dice.pick([0.5, 0.5, 0.55, 0.7, 0.3]),
  });
}

function reposition(world: World, dice: Dice): Message {
  const { x, y, z } = globalTarget(world, dice);
  const place = { _param5: x, _param6: y, _param7: z + HOME.altitudeMslM };
  const speed = { _param1: dice.pick([-1, 2, 15]), _param2: 1, _param4: NaN };
  return build(common.CommandInt, {
    ...TARGET,
    command: MavCmd.DO_REPOSITION,
    frame: MavFrame.GLOBAL,
    ...speed,
    ...place,
  });
}

function oneCommand(world: World, dice: Dice): Message {
  const takeoffM = dice.pick([10, 90]) + (world.plan.vehicle.autopilot === 'px4' ? HOME.altitudeMslM : 0);
  return dice.pick([
    setMode(world, dice.pick(['agent', 'agent', 'brake', 'mission', 'land', 'return', 'pilot'])),
    command(MavCmd.COMPONENT_ARM_DISARM, dice.below(2)),
    command(MavCmd.NAV_TAKEOFF, 0, 0, 0, NaN, NaN, NaN, takeoffM),
    command(MavCmd.DO_CHANGE_SPEED, 1, dice.pick([2, 15]), -1),
    command(MavCmd.DO_PAUSE_CONTINUE, dice.below(2)),
    command(dice.pick([MavCmd.NAV_RETURN_TO_LAUNCH, MavCmd.MISSION_START])),
    Object.assign(command(MavCmd.NAV_LAND), { targetSystem: 2 }),
  ]);
}

function spelt(message: Message): string {
  const fields = Object.entries(message).filter(([name, value]) => value !== 0 && !name.startsWith('target'));
  const rounded = (_key: string, value: unknown) =>
    typeof value === 'number' ? Number(value.toFixed(2)) : value;
  return `${message.constructor.name} ${JSON.stringify(Object.fromEntries(fields), rounded)}`;
}

type Draw = (world: World, dice: Dice) => Message;

export function mavlinkMoves(link: LinkId): Moves {
  const once =
    (draw: Draw): Move =>
    (world, dice) => {
      const message = draw(world, dice);
      world.send(link, message);
      return `${link} sends ${spelt(message)}`;
    };

  const streaming =
    (draw: Draw): Move =>
    (world, dice) => {
      const [setpoint, lengthS] = [draw(world, dice), dice.pick([0.5, 3, 10, 30])];
      world.streams.set(link, setpoint);
      world.after(0.3, () => world.send(link, setMode(world, 'agent')));
      world.after(lengthS, () => world.streams.get(link) === setpoint && world.streams.delete(link));
      return `${link} streams for ${lengthS} s: ${spelt(setpoint)}`;
    };

  const mission: Move = (world, dice) => {
    const places = [0, 1, 2].map(() => globalTarget(world, dice));
    const items = places.map((place, seq) =>
      build(common.MissionItemInt, {
        ...TARGET,
        ...place,
        seq,
        frame: ABOVE_HOME,
        command: MavCmd.NAV_WAYPOINT,
        autocontinue: 1,
      }),
    );
    const messages = [
      build(common.MissionCount, { ...TARGET, count: items.length }),
      ...items,
      command(MavCmd.MISSION_START),
    ];
    world.streams.delete(link);
    messages.forEach((message, index) => world.after(index / 10, () => world.send(link, message)));
    return `${link} uploads and starts a mission: ${JSON.stringify(places)}`;
  };

  const nonsense: Move = (world, dice) => {
    const message = dice.pick([velocity, position, globalPosition, attitude, reposition, oneCommand])(
      world,
      dice,
    );
    const bytes = withOddPayload(world.encode(link, message), dice);
    world.give({ type: 'frame', link, bytes });
    return `${link} sends a spoilt ${message.constructor.name}: ${Buffer.from(bytes).toString('hex')}`;
  };

  return [
    [8, streaming(velocity)],
    [3, streaming(position)],
    [2, streaming(globalPosition)],
    [2, streaming(attitude)],
    [1, once(velocity)],
    [1, once(position)],
    [2, once(reposition)],
    [4, once(oneCommand)],
    [2, mission],
    [1, nonsense],
  ];
}
