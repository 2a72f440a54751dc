// Every message and command of the dialect, with seeded values in every field.
import { encode, type Message } from '../../src/kernel/mavlink/codec.js';
import type { MessageDefinition } from '../../src/kernel/mavlink/definition.js';
import { COMMANDS, common, MESSAGES } from '../../src/kernel/mavlink/dialect.js';
import { Random } from '../../src/sim/physics/random.js';
import { VEHICLE } from '../lockstep/aircraft.js';

/** Handlers compare with small whole numbers and with magic ones, which a uniform draw would never hit. */
const TELLING = [0, 0, 0, 1, 1, 1, -1, 2, 3, 4, 5, 6, 9, 17, 31, 65, 128, 129, 255, 1000, 2000, 2989, 21196];
const ONLY_FLOATS = [NaN, NaN, Infinity, 0.4, 0.6, 1e-3, 1e30];
const NAMES = ['GUID_OPTIONS', 'MOT_SPIN_MAX', 'MPC_THR_MAX', 'EKF2_GPS_CTRL', '/', '/dev/zero', 'LOGDISARM'];
/** A companion, and the ground station whose sticks ArduCopter takes. */
const SENDERS = [
  { systemId: VEHICLE.system, componentId: 191 },
  { systemId: 255, componentId: 190 },
] as const;
const STREAM_REQUESTS_PER_DRAW = 20;

class Dice {
  readonly #random: Random;

  constructor(seed: number) {
    this.#random = new Random(seed);
  }

  share(): number {
    return this.#random.uniform();
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.share() * choices.length)] as T;
  }

  scalar(type: string): number | bigint {
    const isFloat = /float|double/.test(type);
    const wild = isFloat ? (this.share() - 0.5) * 200 : Math.floor(this.share() * 2 ** 32);
    const value = this.share() < 0.25 ? wild : this.pick(isFloat ? [...TELLING, ...ONLY_FLOATS] : TELLING);
    return type.includes('int64') ? BigInt(value) : value;
  }

  fields({ FIELDS }: MessageDefinition): Record<string, unknown> {
    return Object.fromEntries(
      FIELDS.map(({ name, source, type, length }): [string, unknown] => {
        if (/^target(_system|_component)?$/.test(source)) return [name, this.pick([1, 1, 1, 1, 0])];
        if (type === 'char[]') return [name, this.pick(NAMES)];
        return [name, length > 0 ? Array.from({ length }, () => this.scalar(type)) : this.scalar(type)];
      }),
    );
  }
}

/** `draws` frames of each message, and of each command in each carrier, in a seeded order. */
export function barrage(seed: number, draws: number, guardsStreams: readonly number[]): Uint8Array[] {
  const dice = new Dice(seed);
  const stream = () => ({
    command: common.MavCmd.SET_MESSAGE_INTERVAL,
    _param1: dice.pick(dice.pick([guardsStreams, [...MESSAGES.keys()]])),
    _param2: dice.pick([-1, 0, 1, 1000, 5000, 1e5, 1e7]),
    ...{ _param3: 0, _param4: 0, _param7: 0 },
  });
  const kinds: [Message<object>, () => object][] = [
    ...[...MESSAGES.values()].map((message): [Message<object>, () => object] => [message, () => ({})]),
    ...[common.CommandLong, common.CommandInt].flatMap((carrier) =>
      [...COMMANDS.keys()].map((command): [Message<object>, () => object] => [carrier, () => ({ command })]),
    ),
    ...Array<[Message<object>, () => object]>(STREAM_REQUESTS_PER_DRAW).fill([common.CommandLong, stream]),
  ];
  return kinds
    .flatMap((kind) => Array.from({ length: draws }, () => ({ kind, place: dice.share() })))
    .sort((a, b) => a.place - b.place)
    .map(({ kind: [message, fixed] }, index) => {
      const header = { version: 2, sequence: index & 0xff, ...dice.pick(SENDERS) } as const;
      return encode(message, { ...dice.fields(message), ...fixed() }, header);
    });
}
