// Which outputs drive the motors, and what their values mean. Parameters say, and defaults stand in for unread ones.
import type { MotorsSample, OutputsSample } from '../../schema/samples.js';

type Known = Partial<Record<string, number>>;

interface Output {
  /** Of SERVO_OUTPUT_RAW. */
  port: number;
  index: number;
  /** The parameter that gives it its job. */
  job: string;
}

export interface Wiring {
  /** With no parameter read, motor 1 is on the first of these, and so on. */
  readonly outputs: readonly Output[];
  /** The value of an output's job that makes it each motor. */
  readonly motorJobs: readonly number[];
  /** Its parameters are integers, sent as their bytes. */
  readonly isBytewise: boolean;
  rangeParameters(output: Output): readonly string[];
  /** The values of an output at no throttle and at full throttle. `leastSeen` is of any motor while armed. */
  rangeOf(output: Output, known: Known, leastSeen: number): readonly [least: number, most: number];
}

const counting = (count: number, from = 1) => Array.from({ length: count }, (_, index) => from + index);

/** No PWM output is this short, and DShot idles far below it. */
const LEAST_PULSE_US = 800;
const DSHOT_RANGE = [0, 1999] as const;
/** MOT_SPIN_MAX by default: ArduCopter drives no motor harder. */
const SPIN_MAX = 0.95;

/** SRV_Channel::Function. It reports DShot as pulse widths too. */
export const ardupilotWiring: Wiring = {
  outputs: counting(16).map((number) => ({ port: 0, index: number - 1, job: `SERVO${number}_FUNCTION` })),
  motorJobs: [...counting(8, 33), ...counting(4, 82)],
  isBytewise: false,
  rangeParameters: () => ['MOT_PWM_MIN', 'MOT_PWM_MAX'],
  rangeOf(_, { MOT_PWM_MIN = 0, MOT_PWM_MAX = 0 }) {
    const [least, most] =
      MOT_PWM_MIN > 0 && MOT_PWM_MAX > MOT_PWM_MIN ? [MOT_PWM_MIN, MOT_PWM_MAX] : [1000, 2000];
    return [least, least + SPIN_MAX * (most - least)];
  },
};

const limitsOf = ({ job }: Output) => [job.replace('FUNC', 'MIN'), job.replace('FUNC', 'MAX')] as const;
const timersOf = ({ job }: Output) => counting(4, 0).map((timer) => job.replace(/FUNC.*/, `TIM${timer}`));

/** output_functions.yaml. A timer's protocol is a rate in hertz, -1 for OneShot, and below that DShot. */
export const px4Wiring: Wiring = {
  outputs: ['MAIN', 'AUX'].flatMap((bank, port) =>
    counting(8).map((number) => ({ port, index: number - 1, job: `PWM_${bank}_FUNC${number}` })),
  ),
  motorJobs: counting(12, 101),
  isBytewise: true,
  rangeParameters: (output) => [...limitsOf(output), ...timersOf(output)],
  rangeOf(output, known, leastSeen) {
    if (leastSeen < LEAST_PULSE_US || timersOf(output).some((name) => (known[name] ?? 0) < -1))
      return DSHOT_RANGE;
    const [least = 0, most = 0] = limitsOf(output).map((name) => known[name]);
    return least > 0 && most > least ? [least, most] : [1000, 2000];
  },
};

export const isWiringParameter = (name: string): boolean =>
  /^(SERVO\d\d?_FUNCTION|MOT_PWM_M(IN|AX)|PWM_(MAIN|AUX)_(FUNC|MIN|MAX|TIM)\d)$/.test(name);

/** Empty if a motor's output can't be told. `rotors` is 0 if the airframe's type doesn't say. */
function motorOutputs({ outputs, motorJobs }: Wiring, known: Known, rotors: number): Output[] {
  const found: Output[] = [];
  for (const [motor, job] of motorJobs.entries()) {
    const usual = motor < rotors ? outputs[motor] : undefined;
    const output =
      outputs.find((each) => known[each.job] === job) ??
      (usual && known[usual.job] === undefined ? usual : undefined);
    if (!output) break;
    found.push(output);
  }
  return found.length >= rotors ? found : [];
}

/** What is still worth asking for: the outputs' jobs until every motor is found, and then the motors' range. */
export function unreadWiring(wiring: Wiring, known: Known, rotors: number): string[] {
  const motors = motorOutputs(wiring, known, rotors);
  const [first] = motors;
  const isSure = first && rotors > 0 && motors.every(({ job }) => known[job] !== undefined);
  const names = isSure ? wiring.rangeParameters(first) : wiring.outputs.map(({ job }) => job);
  return names.filter((name) => known[name] === undefined);
}

export interface MotorSetting {
  parameters: Known;
  rotors: number;
  /** The least value of any motor so far. A reading lowers it. */
  seen: { least: number };
}

/** The motors among the outputs, unless some are on another port or are not running. */
export function motorsIn(
  wiring: Wiring,
  { port, values }: OutputsSample,
  { parameters, rotors, seen }: MotorSetting,
): MotorsSample | undefined {
  const outputs = motorOutputs(wiring, parameters, rotors);
  const readings = outputs.map((output) => (output.port === port ? (values[output.index] ?? 0) : 0));
  const [first] = outputs;
  if (!first || !readings.every((value) => value > 0)) return undefined;
  seen.least = Math.min(seen.least, ...readings);
  const [least, most] = wiring.rangeOf(first, parameters, seen.least);
  return {
    type: 'motors',
    outputsUs: readings.map((value) => 1000 + (1000 * (value - least)) / (most - least)),
    wiring: `${outputs.map(({ index }) => index).join()} ${port} ${least} ${most}`,
  };
}
