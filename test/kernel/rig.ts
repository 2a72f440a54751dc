// The real kernel between the simulator and scripted clients, on virtual time.
import { common, minimal } from 'node-mavlink';
import { headingOf } from '../../src/geometry/quaternion.js';
import { parseFrame } from '../../src/kernel/mavlink/frame.js';
import { configSchema } from '../../src/schema/config.js';
import { build, FrameReader, FrameWriter } from '../../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import { ClosedLoop } from '../../src/tools/closed-loop/closed-loop.js';
import { quietPx4Streams } from '../../src/tools/closed-loop/quiet-streams.js';

export const LINKS = [
  { id: 'autopilot', role: 'autopilot' },
  { id: 'agent', role: 'agent' },
  { id: 'operator', role: 'operator' },
];

/** Each mode's name in the simulator, and DO_SET_MODE's param2 and param3 for it. */
const MODES = {
  px4: {
    agent: ['Offboard', 6, 0],
    brake: ['Hold', 4, 3],
    pilot: ['Position', 3, 0],
    mission: ['Mission', 4, 4],
    land: ['Land', 4, 6],
    return: ['Return', 4, 5],
  },
  ardupilot: {
    agent: ['Guided', 4, 0],
    brake: ['Brake', 17, 0],
    pilot: ['Loiter', 5, 0],
    mission: ['Auto', 3, 0],
    land: ['Land', 9, 0],
    return: ['RTL', 6, 0],
  },
};
export const AUTOPILOTS = Object.keys(MODES);
const TARGET = { targetSystem: 1, targetComponent: 1 };
const TICKS_PER_S = 100;

export function command(id, params = [], target = TARGET) {
  const fields = Object.fromEntries(params.map((value, index) => [`_param${index + 1}`, value]));
  return build(common.CommandLong, { ...target, command: id, ...fields });
}

export function velocity(vx, vy = 0, vz = 0) {
  const fields = { coordinateFrame: 1, typeMask: 0x0dc7, vx, vy, vz };
  return build(common.SetPositionTargetLocalNed, { ...TARGET, ...fields });
}

export function position(x, y, z) {
  return build(common.SetPositionTargetLocalNed, {
    ...TARGET,
    coordinateFrame: 1,
    typeMask: 0x0df8,
    x,
    y,
    z,
  });
}

export const ARM = command(400, [1]);
export const KILL = command(400, [0, 21196]);
export const RESUME = command(193, [1], { targetSystem: 1, targetComponent: 194 });
export const GPS_LOSS = { gps: { kind: 'loss' } };

export class Rig {
  records = [];
  /** What the agent streams at 10 Hz. */
  setpoint;
  /** May change a message from the autopilot, or return null to lose it. */
  tamper;
  onEvent;
  #stall;
  #ticks = 0;
  #undecoded = [];
  #received = { autopilot: [], agent: [], operator: [] };
  #readers = { autopilot: new FrameReader(), agent: new FrameReader(), operator: new FrameReader() };
  #telemetryReader = new FrameReader();
  #writers = {
    autopilot: new FrameWriter({ systemId: 1, componentId: 1 }),
    agent: new FrameWriter({ systemId: 1, componentId: 191 }),
    operator: new FrameWriter({ systemId: 255, componentId: 190 }),
  };

  constructor(autopilot, { config = {}, ...vehicle } = {}) {
    this.autopilot = autopilot;
    this.config = configSchema.parse(config);
    this.vehicle = new SimulatedVehicle({ autopilot, seed: 1, ...vehicle });
    if (autopilot === 'px4') quietPx4Streams(this.vehicle);
    this.loop = new ClosedLoop({
      vehicle: this.vehicle,
      config: this.config,
      links: LINKS.slice(1),
      tamper: (bytes) => this.#telemetry(bytes),
      onStep: (event, effects) => this.onEvent?.(event, effects),
      onRecord: (record) => this.records.push(record),
      onSend: (link, bytes) => this.#undecoded.push({ link, bytes, atS: this.nowS }),
    });
  }

  /** Under the agent at 30 m, heading 120°, flying north at 4 m/s. */
  static cruising(autopilot, options = {}) {
    const rig = new Rig(autopilot, { airborne: 30, headingRad: 2.1, ...options });
    rig.run(3).setpoint = velocity(4);
    return rig.run(5);
  }

  static onGround(autopilot, options) {
    return new Rig(autopilot, options).run(3);
  }

  /** Decoded by the other codec, as `{ atS, message, systemId, componentId }`, for each link. */
  get received() {
    for (const { link, bytes, atS } of this.#undecoded.splice(0)) {
      for (const each of this.#readers[link].push(bytes)) this.#received[link].push({ ...each, atS });
    }
    return this.#received;
  }
  get kernel() {
    return this.loop.kernel;
  }
  set kernel(kernel) {
    this.loop.kernel = kernel;
  }
  /** Each has `delayS`, `lossShare` and `stall(seconds)`. */
  get uplink() {
    return this.loop.uplink;
  }
  get downlink() {
    return this.loop.downlink;
  }
  get nowS() {
    return this.#ticks / TICKS_PER_S;
  }
  get heightM() {
    return -this.vehicle.truth.positionNedM[2];
  }
  get headingDeg() {
    return (headingOf(this.vehicle.truth.attitude) * 180) / Math.PI;
  }
  get speedMps() {
    return Math.hypot(...this.vehicle.truth.velocityNedMps.slice(0, 2));
  }
  /** The vehicle's mode by its part in `MODES`, or else by its own name. */
  get mode() {
    const name = this.vehicle.mode === 'Descend' ? 'Land' : this.vehicle.mode;
    return Object.entries(MODES[this.autopilot]).find(([, [each]]) => each === name)?.[0] ?? name;
  }
  distanceFromM([northM, eastM]) {
    const [north, east] = this.vehicle.truth.positionNedM;
    return Math.hypot(north - northM, east - eastM);
  }
  get cycle() {
    return this.records.findLast(({ topic }) => topic === '/decisions').message;
  }
  get decision() {
    return this.cycle.decision.kind;
  }

  messages(topic, sinceS = 0) {
    return this.records.filter((r) => r.topic === topic && r.timeNs >= sinceS * 1e9).map((r) => r.message);
  }
  notices(code) {
    return this.messages('/notices').filter((notice) => notice.code === code);
  }
  decisionsSince(sinceS) {
    return [...new Set(this.messages('/decisions', sinceS).map(({ decision }) => decision.kind))];
  }
  modeRequests(sinceS = 0) {
    return this.messages('/actuations', sinceS).flatMap(({ mode_request }) => mode_request ?? []);
  }
  heard(link, kind, sinceS = 0) {
    return this.received[link]
      .filter((r) => r.message instanceof kind && r.atS >= sinceS)
      .map((r) => r.message);
  }
  /** What the guard itself sent that could move the vehicle. */
  guardCommands(sinceS = 0) {
    const harmless = (m) =>
      m instanceof minimal.Heartbeat ||
      m instanceof common.ParamRequestRead ||
      m instanceof common.TimeSync ||
      m instanceof common.StatusText ||
      [511, 512, 521].includes(m.command);
    const sent = this.received.autopilot.filter((r) => r.componentId === 194 && r.atS >= sinceS);
    return sent.map((r) => r.message).filter((message) => !harmless(message));
  }

  setMode(name) {
    return command(176, [1, ...MODES[this.autopilot][name].slice(1)]);
  }

  /** Gives the kernel a registry, a proposal, a ruling or an order, and returns what it recorded. */
  govern(input) {
    return this.loop.give(input).flatMap((effect) => effect.record ?? []);
  }

  /** Returns whether the frame reached the autopilot, byte for byte. */
  send(link, message) {
    const bytes = message instanceof Uint8Array ? message : this.#writers[link].encode(message);
    const effects = this.loop.give({ type: 'frame', link, bytes });
    return effects.some(
      (e) => e.type === 'send' && e.link === 'autopilot' && Buffer.compare(e.bytes, bytes) === 0,
    );
  }

  /** One test ratio reads `value` for a while, on a healthy vehicle. */
  falseAlarm(sensor, seconds, value = 10) {
    const names = {
      compass: ['magRatio', 'compassVariance'],
      height: ['posVertRatio', 'posVertVariance'],
      position: ['posHorizRatio', 'posHorizVariance'],
      velocity: ['velRatio', 'velocityVariance'],
    }[sensor];
    const untilS = this.nowS + seconds;
    this.tamper = (message) => {
      for (const name of names) if (name in message && this.nowS <= untilS) message[name] = value;
    };
    return this;
  }

  /** An agent uploads a straight mission 300 m north at 30 m, and starts it. */
  flyMission() {
    const { lat, lon } = this.received.agent.findLast(({ message }) => 'relativeAlt' in message).message;
    const items = [0, 300].map((northM, seq) => {
      const place = { x: lat + northM * 90, y: lon, z: 30 };
      return build(common.MissionItemInt, {
        ...TARGET,
        ...place,
        seq,
        frame: 6,
        command: 16,
        autocontinue: 1,
      });
    });
    for (const message of [build(common.MissionCount, { ...TARGET, count: items.length }), ...items]) {
      this.send('agent', message);
      this.run(0.1);
    }
    this.send('agent', command(300));
    this.setpoint = undefined;
    return this.run(6);
  }

  /** Delays all telemetry, from the next message of id `firstId` on, and then lets it arrive at once. */
  stall(seconds, firstId) {
    this.#stall = { seconds, firstId };
    return this;
  }

  /** The guard reads and sends nothing for a while, and then reads all that has queued up. */
  stallGuard(seconds) {
    this.loop.stallGuard(seconds);
    return this;
  }

  /**
   * The guard ends, and after `awayS` a new one starts with its memory and with empty `records`. `news`
   * changes what that one is told. Its clock goes on from the old one's.
   */
  restart({ awayS = 0.5, how = 'crash', meanwhile = () => {}, news = {} } = {}) {
    this.loop.endGuard(how);
    meanwhile();
    this.run(awayS);
    this.records = [];
    for (const input of this.loop.startGuard({ keepsClock: true }))
      this.govern({ ...input, news: { ...input.news, ...news } });
    return this;
  }

  #telemetry(bytes) {
    if (this.#stall && parseFrame(bytes).messageId === this.#stall.firstId) {
      const { seconds } = this.#stall;
      this.#stall = undefined;
      // What was sent before it still arrives.
      this.loop.advanceTo(this.nowS);
      this.downlink.stall(seconds);
    }
    if (!this.tamper) return bytes;
    const [{ message }] = this.#telemetryReader.push(bytes);
    return this.tamper(message) === null ? undefined : this.#writers.autopilot.encode(message);
  }

  run(seconds, each) {
    for (let left = Math.round(seconds * TICKS_PER_S); left > 0; left--) {
      this.#tick();
      each?.();
    }
    return this;
  }

  until(condition, limitS = 20) {
    const endS = this.nowS + limitS;
    while (!condition()) {
      if (this.nowS > endS)
        throw new Error(`not within ${limitS} s: ${condition}; ${JSON.stringify(this.cycle)}`);
      this.#tick();
    }
    return this;
  }

  untilDecision(kind, limitS) {
    return this.until(() => this.decision === kind, limitS);
  }

  #tick() {
    this.#ticks++;
    this.loop.advanceTo(this.nowS);
    if (this.setpoint && this.#ticks % 10 === 3) this.send('agent', this.setpoint);
    this.loop.tick();
  }
}
