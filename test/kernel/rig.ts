// The real kernel between the simulator and scripted clients, on virtual time.
import { common, minimal } from 'node-mavlink';
import { headingOf } from '../../src/geometry/quaternion.js';
import { Kernel } from '../../src/kernel/kernel.js';
import { parseFrame } from '../../src/kernel/mavlink/frame.js';
import { configSchema } from '../../src/schema/config.js';
import { build, FrameReader, FrameWriter } from '../../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';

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
/** Most of an onboard link's frames, and so of a test's time. The guard asks for the ones that it needs. */
const BUSY_STREAMS = [
  common.Attitude,
  common.AttitudeQuaternion,
  common.HighresImu,
  common.GlobalPositionInt,
  common.LocalPositionNed,
  common.Odometry,
  common.PositionTargetLocalNed,
  common.VfrHud,
  common.Altitude,
  common.TimeSync,
];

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
  #timeNs = 0;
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
    this.kernel = new Kernel(this.config, LINKS);
    this.vehicle = new SimulatedVehicle({ autopilot, seed: 1, ...vehicle });
    if (autopilot !== 'px4') return;
    const setup = new FrameWriter({ systemId: 250, componentId: 25 });
    for (const { MSG_ID } of BUSY_STREAMS) this.vehicle.receive(setup.encode(command(511, [MSG_ID, -1])));
    this.vehicle.advanceTo(0);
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
      [511, 512].includes(m.command);
    const sent = this.received.autopilot.filter((r) => r.componentId === 194 && r.atS >= sinceS);
    return sent.map((r) => r.message).filter((message) => !harmless(message));
  }

  setMode(name) {
    return command(176, [1, ...MODES[this.autopilot][name].slice(1)]);
  }

  /** Gives the kernel a registry, a proposal, a ruling or an order, and returns what it recorded. */
  govern(input) {
    return this.#step({ ...input }).flatMap((effect) => effect.record ?? []);
  }

  /** Returns whether the frame reached the autopilot, byte for byte. */
  send(link, message) {
    const bytes = message instanceof Uint8Array ? message : this.#writers[link].encode(message);
    const effects = this.#step({ type: 'frame', link, bytes });
    return effects.some(
      (e) => e.type === 'send' && e.link === 'autopilot' && Buffer.compare(e.bytes, bytes) === 0,
    );
  }

  /** One test ratio reads `value` for a while, on a healthy vehicle. */
  falseAlarm(sensor, seconds, value = 2) {
    const names = {
      compass: ['magRatio', 'compassVariance'],
      height: ['posVertRatio', 'posVertVariance'],
      position: ['posHorizRatio', 'posHorizVariance'],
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
    this.#stall = { seconds, firstId, frames: [] };
    return this;
  }

  #telemetry() {
    const frames = this.vehicle.advanceTo(this.nowS);
    const stall = this.#stall;
    if (!stall) return frames;
    const from = stall.untilS
      ? 0
      : frames.findIndex((bytes) => parseFrame(bytes).messageId === stall.firstId);
    if (from < 0) return frames;
    stall.untilS ??= this.nowS + stall.seconds;
    stall.frames.push(...frames.slice(from));
    if (this.nowS < stall.untilS) return frames.slice(0, from);
    this.#stall = undefined;
    return stall.frames;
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
    for (const bytes of this.#telemetry()) {
      const [{ message }] = this.tamper ? this.#telemetryReader.push(bytes) : [{}];
      if (!message) this.#step({ type: 'frame', link: 'autopilot', bytes });
      else if (this.tamper(message) !== null) this.send('autopilot', message);
    }
    if (this.setpoint && this.#ticks % 10 === 3) this.send('agent', this.setpoint);
    this.#step({ type: 'tick' });
  }

  #step(event) {
    this.#timeNs = Math.max(this.#timeNs + 1, this.#ticks * 1e7);
    event.timeNs = this.#timeNs;
    const effects = this.kernel.step(event);
    this.onEvent?.(event, effects);
    for (const effect of effects) {
      if (effect.type === 'record') {
        this.records.push(effect.record);
        continue;
      }
      if (effect.link === 'autopilot') this.vehicle.receive(effect.bytes);
      this.#undecoded.push({ link: effect.link, bytes: effect.bytes, atS: this.nowS });
    }
    return effects;
  }
}
