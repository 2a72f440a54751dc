import { common, standard } from '../../kernel/mavlink/dialect.js';
import { type Frame, parseFrame } from '../../kernel/mavlink/frame.js';
import type { LoggedFrame } from '../../record/frames.js';
import type { Cycle, Hindrance } from '../cycle.js';
import type { Doubts } from '../doubts.js';
import { FLOW, FlowAudit } from '../flows/audit.js';
import { Tally } from '../properties/property.js';
import type { Governance } from '../reading/governance.js';
import type { Opening } from '../reading/records.js';
import type { BaudVersion, Finding } from '../report.js';
import { goesWhereAgentSays, holderIn } from '../track/circumstances.js';
import { TRACK, TrackWatch } from '../track/watch.js';
import { seconds } from '../wording.js';
import { AUTHORITY, faultsInAnswer, faultsInAuthority, faultsInOverriding } from './authority.js';
import { faultsWhileBlind, mayBeBlind } from './blind.js';
import { Control } from './control.js';
import { Echoes } from './echoes.js';
import {
  faultsInPassing,
  faultsInRelaying,
  faultsInWithholding,
  GATE,
  isExcepted,
  isForCompanion,
  isLandOrder,
} from './gate.js';
import { IdleHoldWatch } from './idle-hold.js';
import { failsClosed, faultsInSending, resumesAgent, unexplained, WIRE } from './own-frames.js';
import { nameOf, type Packet, readPacket } from './packet.js';
import { isReport, rightOf, rightsUnder } from './rights.js';
import type { Scene } from './scene.js';
import { faultsInAges } from './telemetry-ages.js';
import { Vehicle } from './vehicle.js';

const GUARD_LINK = 'guard';
/** Twenty cycles. For this long nothing was judging the vehicle's state. */
const MAX_PAUSE_NS = 2e9;
/** Longer than the slowest cycle. */
const STALL_NS = 1e9;
/** A cycle sends three at most. */
const MAX_PENDING = 64;
const MAX_UNCONFIRMED = 1000;
const POSITIONS = [standard.GlobalPositionInt.MSG_ID, common.LocalPositionNed.MSG_ID];

/** Follows a log's frames and cycles in the order in which they happened, and checks the wire's properties. */
export class WireAudit {
  readonly track = new TrackWatch();
  readonly #gate = new Tally(GATE);
  readonly #wire = new Tally(WIRE);
  readonly #authority = new Tally(AUTHORITY);
  readonly #flow = new Tally(FLOW);
  readonly #tracked = new Tally(TRACK);
  readonly #flows: FlowAudit;
  readonly #isEnforced: boolean;
  readonly #version: BaudVersion;
  readonly #doubts: Doubts;
  readonly #roles: ReadonlyMap<string, string>;
  readonly #scene: Scene;
  /** By system id. */
  readonly #vehicles = new Map<number, Vehicle>();
  /** The parameters that the run read before this file. A gap may hide a change to them. */
  #earlierParameters: Frame[];
  /** The guard's commands that wait for their cycle, which is recorded just after them. */
  #pending: Packet[] = [];
  #headingsDeg: Set<number> | undefined;
  #idleHolds = new IdleHoldWatch();
  /** Frames are missing just before the next one. */
  #followsLoss: boolean;
  #lastCycle: Cycle | undefined;
  #hasToldPause = false;
  /** Frames at fault since the last cycle. If the next shows that cycles are missing, they were misjudged. */
  #unconfirmed: { tally: Tally; findings: Finding[]; timeNs: number }[] = [];

  constructor(opening: Opening, version: BaudVersion, doubts: Doubts) {
    const { config, links, enforced, previous_file, governance } = opening;
    this.#flows = new FlowAudit(governance);
    const isFormat2 = opening.format_version === 2;
    const isFromStart = previous_file === null;
    this.#isEnforced = enforced;
    this.#version = version;
    this.#doubts = doubts;
    this.#roles = new Map(links.map(({ id, role }) => [id, role]));
    this.#earlierParameters = opening.parameter_frames.map((hex) => parseFrame(Buffer.from(hex, 'hex')));
    this.#followsLoss = !isFromStart;
    this.#headingsDeg = isFromStart ? new Set() : undefined;
    this.#scene = {
      config,
      isFormat2,
      standing: undefined,
      isUnbroken: isFromStart,
      vehicle: undefined,
      systemId: undefined,
      control: new Control(isFormat2, undefined),
      echoes: new Echoes(isFromStart),
      agentHasFlown: false,
      wokeNs: -Infinity,
    };
  }

  /** Under --monitor everything passes, and only the guard's silence can be checked. */
  conclude(): Tally[] {
    this.#confirm();
    if (!this.#isEnforced) return [this.#wire];
    return [
      this.#gate,
      this.#wire,
      this.#authority,
      this.#flow,
      ...(this.#scene.isFormat2 ? [] : [this.#tracked]),
    ];
  }

  /** What may keep the agent from a healthy vehicle at this time, though the cycle names no takeover or latch. */
  hindranceAt(stampNs: bigint): Hindrance | undefined {
    const scene = this.#scene;
    if (scene.isFormat2) return undefined;
    if (mayBeBlind(scene, Number(stampNs))) return 'mode_unknown';
    return scene.control.isKilled || scene.control.mayBeKilled ? 'kill' : undefined;
  }

  /** Forgets all that the missing frames could have changed. */
  loss(): void {
    const scene = this.#scene;
    this.#confirm();
    scene.standing = scene.vehicle = this.#headingsDeg = undefined;
    scene.isUnbroken = scene.agentHasFlown = false;
    this.#vehicles.clear();
    this.#earlierParameters = [];
    this.track.stop();
    this.#flows.loss();
    this.#pending = [];
    this.#followsLoss = true;
  }

  frame({ timeNs, link, to, dfid, reason, bytes }: LoggedFrame): void {
    this.#advanceTo(timeNs);
    const role = link === GUARD_LINK ? 'guard' : this.#roles.get(link);
    const reached = (wanted: string) => to.some((id) => this.#roles.get(id) === wanted);
    const reachedAutopilot = reached('autopilot');
    if (role === 'agent' && reached('operator'))
      this.#blameFrame(this.#gate, faultsInRelaying(link, readPacket(timeNs, bytes)), timeNs);
    if (role === 'autopilot') this.#fromAutopilot(timeNs, bytes);
    else if (role === 'operator') {
      const packet = readPacket(timeNs, bytes);
      // A frame for a companion goes to it alone, and a report that has come back goes nowhere.
      const isElsewhere = reached('agent')
        ? isForCompanion(this.#scene, packet)
        : reason === 'echo' && isReport(packet);
      if (reachedAutopilot || !isElsewhere) this.#fromOperator(link, packet, reachedAutopilot);
    } else if (role !== 'guard' || (dfid !== undefined && this.#isEnforced)) {
      // What the guard sends to fly an agent's action has the agent's rights, and no more.
      this.#fromAgent(link, dfid, readPacket(timeNs, bytes), reachedAutopilot);
    } else if (reachedAutopilot) this.#fromGuard(readPacket(timeNs, bytes));
  }

  governance(record: Governance, timeNs: number): void {
    this.#advanceTo(timeNs);
    const { standing, vehicle, control } = this.#scene;
    if (record.type === 'host') {
      control.noteHost(record.news);
      if (record.news.kind === 'failed') this.#doubts.add('pause', 'the guard stopped on an internal error');
      return;
    }
    if (record.type === 'order') control.noteOrder(record.order.command, vehicle, timeNs);
    if (record.type === 'answer' && record.accepted) control.notePromise(record.order.command);
    if (record.type === 'answer')
      this.#blameFrame(this.#authority, faultsInAnswer(this.#scene, record), timeNs);
    if (record.type === 'flow') this.#flow.count(standing);
    this.#blameFrame(this.#flow, this.#flows.take(record, timeNs, standing), timeNs);
  }

  cycle(cycle: Cycle): void {
    const scene = this.#scene;
    // Cycles that vanish from a whole file take their frames with them.
    if (cycle.followsLoss && scene.isUnbroken) {
      this.#unconfirmed = [];
      this.loss();
    }
    this.#advanceTo(Number(cycle.stampNs));
    this.#confirm();
    const { actuation, decision } = cycle;
    const last = scene.standing?.decision?.decision;
    const stoodAside = last?.kind === 'yield_to_pilot' || last?.reason === 'landing';
    if (stoodAside || (scene.standing && cycle.stampNs - scene.standing.stampNs > STALL_NS))
      scene.wokeNs = Number(cycle.stampNs);
    const headingDeg = scene.vehicle?.headingDeg ?? NaN;
    if (actuation?.decision.kind === 'proceed') this.#headingsDeg = new Set();
    if (Number.isFinite(headingDeg)) this.#headingsDeg?.add(Math.round(headingDeg) % 360);

    this.#wire.count(cycle);
    if (scene.vehicle) this.#wire.blame(cycle, faultsInAges(scene.vehicle, cycle));
    if (this.#isEnforced) this.#checkEnforced(cycle);

    this.#pending = [];
    this.#hasToldPause = false;
    scene.control.causes.clear();
    scene.standing = this.#lastCycle = cycle;
    scene.isUnbroken = true;
    scene.agentHasFlown =
      decision?.vehicle?.armed === true && (scene.agentHasFlown || decision.holder === 'agent');
  }

  #checkEnforced(cycle: Cycle): void {
    const scene = this.#scene;
    const { actuation } = cycle;
    if (scene.vehicle) {
      this.#authority.count(cycle);
      this.#authority.blame(cycle, faultsInAuthority(scene, cycle));
    }
    if (!actuation) return;
    const sending = {
      packets: this.#pending,
      actuation,
      version: this.#version,
      headingsDeg: this.#headingsDeg,
    };
    this.#wire.blame(cycle, faultsInSending(scene, cycle, sending));
    this.#wire.blame(cycle, this.#idleHolds.faultsIn(scene, cycle));
    if (!scene.isFormat2) this.#wire.blame(cycle, faultsWhileBlind(scene, cycle));
  }

  #blameFrame(tally: Tally, findings: Finding[], timeNs: number): void {
    if (findings.length > 0) this.#unconfirmed.push({ tally, findings, timeNs });
    if (this.#unconfirmed.length > MAX_UNCONFIRMED) this.#confirm();
  }

  #confirm(): void {
    for (const { tally, findings, timeNs } of this.#unconfirmed.splice(0))
      tally.blame(this.#lastCycle, findings, timeNs);
  }

  #advanceTo(timeNs: number): void {
    const scene = this.#scene;
    if (this.#followsLoss) {
      scene.control = new Control(scene.isFormat2, timeNs);
      scene.echoes = new Echoes(false);
      this.#idleHolds = new IdleHoldWatch(timeNs);
      this.#followsLoss = false;
    }
    if (this.#pending[0] && (this.#pending[0].timeNs !== timeNs || this.#pending.length > MAX_PENDING)) {
      for (const packet of this.#pending.splice(0)) {
        if (!resumesAgent(scene, packet)) this.#blameFrame(this.#wire, [unexplained(packet)], packet.timeNs);
      }
    }
    const { standing } = scene;
    if (
      !this.#hasToldPause &&
      standing?.decision?.vehicle?.armed &&
      timeNs - Number(standing.stampNs) > MAX_PAUSE_NS
    ) {
      this.#hasToldPause = true;
      const pause = `the guard ran no cycle for over ${MAX_PAUSE_NS / 1e9} s`;
      this.#doubts.add(
        'pause',
        `${pause} after cycle ${standing.index}, at ${seconds(standing.stampNs)}, in flight`,
      );
    }
  }

  #fromAutopilot(timeNs: number, bytes: Uint8Array): void {
    const frame = parseFrame(bytes);
    const vehicle = this.#vehicles.get(frame.systemId) ?? this.#meet(frame, timeNs);
    if (vehicle?.componentId !== frame.componentId) return;
    this.#vehicles.set(frame.systemId, vehicle);
    const { mode, armed, modeNs } = vehicle;
    vehicle.hear(frame, timeNs);
    const { systemId, control, echoes } = this.#scene;
    if (frame.systemId !== systemId) return;
    this.#scene.vehicle = vehicle;
    if (armed && !vehicle.armed) {
      this.#flows.noteFlying(undefined);
      this.track.stop();
    }
    if (POSITIONS.includes(frame.messageId)) this.#followTrack(vehicle, frame, timeNs);
    else if (frame.messageId === common.TimeSync.MSG_ID) echoes.noteEcho(frame);
    else if (frame.messageId === common.RcChannels.MSG_ID)
      control.noteRadio(vehicle, vehicle.radio.hear(frame, timeNs));
    else if (vehicle.modeNs === timeNs) {
      vehicle.modeLagNs = echoes.maxLagNs(timeNs);
      control.noteReading(vehicle, { mode, armed, modeNs }, echoes.deliveredNs);
    }
  }

  #meet(heartbeat: Frame, timeNs: number): Vehicle | undefined {
    const vehicle = Vehicle.announcedBy(heartbeat);
    for (const frame of this.#earlierParameters) {
      const isOwn = frame.systemId === heartbeat.systemId && frame.componentId === heartbeat.componentId;
      if (isOwn && frame.messageId === common.ParamValue.MSG_ID) vehicle?.hear(frame, timeNs);
    }
    return vehicle;
  }

  #followTrack(vehicle: Vehicle, frame: Frame, timeNs: number): void {
    const scene = this.#scene;
    const { flyer, site } = this.#flows;
    const fix = vehicle.armed && (flyer ?? site ?? this.track.isWatching) ? vehicle.fixIn(frame) : undefined;
    if (!fix) return;
    const holder = holderIn(scene, this.#isEnforced, timeNs);
    // The guard of format 2 took late telemetry for fresh, and its records never claimed otherwise.
    const isGuarded =
      this.#isEnforced && !scene.isFormat2 && holder === 'agent' && goesWhereAgentSays(vehicle);
    const findings = this.track.take(fix, timeNs, { flyer, site, home: vehicle.home, holder, isGuarded });
    if (flyer && isGuarded && this.track.isWatching) this.#tracked.count(scene.standing);
    this.#blameFrame(this.#tracked, findings, timeNs);
  }

  #fromOperator(link: string, packet: Packet, reachedAutopilot: boolean): void {
    const scene = this.#scene;
    const { vehicle, control, config } = scene;
    this.#gate.count(scene.standing);
    if (!reachedAutopilot && isLandOrder(scene, packet)) control.noteOrder('land', vehicle, packet.timeNs);
    else if (!reachedAutopilot)
      this.#blameFrame(this.#gate, faultsInWithholding(scene, link, packet), packet.timeNs);
    if (vehicle) control.noteOperator(vehicle, packet, scene.systemId ?? 0, config.component_id);
  }

  /** A link that the opening doesn't name is an agent's. */
  #fromAgent(link: string, dfid: string | undefined, packet: Packet, reachedAutopilot: boolean): void {
    const scene = this.#scene;
    this.#gate.count(scene.standing);
    if (!reachedAutopilot) {
      scene.control.noteRefused(scene.vehicle, packet);
      return;
    }
    if (dfid !== undefined || this.#fliesWithoutContract(link, packet)) this.#flows.noteFlying(dfid);
    if (!this.#isEnforced) return;
    this.#blameFrame(
      this.#gate,
      faultsInPassing(scene, link, packet, this.#flows.contractOf(link)),
      packet.timeNs,
    );
    if (rightOf(packet) !== 'always') scene.control.noteRequest('agent', scene.vehicle, packet);
    this.#traceToFlow(link, dfid, packet);
  }

  #fliesWithoutContract(link: string, packet: Packet): boolean {
    return (
      !this.#flows.contractOf(link) && rightOf(packet) === 'as_motion' && packet.name !== 'LANDING_TARGET'
    );
  }

  #traceToFlow(link: string, dfid: string | undefined, packet: Packet): void {
    const flows = this.#flows;
    const { config, standing } = this.#scene;
    const needsFlow =
      flows.contractOf(link) !== undefined &&
      packet.name !== 'LANDING_TARGET' &&
      rightsUnder(config, packet).every((right) => right === 'as_motion');
    if (dfid === undefined && (!needsFlow || isExcepted(this.#scene, packet))) return;
    const agentId = link === GUARD_LINK ? undefined : link;
    this.#flow.count(standing);
    this.#blameFrame(this.#flow, flows.faultsInFlying(dfid, agentId, nameOf(packet)), packet.timeNs);
  }

  #fromGuard(packet: Packet): void {
    const scene = this.#scene;
    if (packet.frame.systemId !== scene.systemId) {
      scene.systemId = packet.frame.systemId;
      scene.vehicle = this.#vehicles.get(scene.systemId);
    }
    if (packet.name === 'TIMESYNC') scene.echoes.noteProbe(packet.frame, packet.timeNs);
    // Its heartbeat, its probes, and its requests for streams and parameters.
    if (rightOf(packet) === 'always') return;
    if (!this.#isEnforced) {
      this.#blameFrame(
        this.#wire,
        [{ ...unexplained(packet), kind: 'command_under_monitor' }],
        packet.timeNs,
      );
      return;
    }
    if (!failsClosed(scene, packet)) this.#pending.push(packet);
    if (scene.isFormat2) this.#blameFrame(this.#authority, faultsInOverriding(scene, packet), packet.timeNs);
    scene.control.noteRequest('guard', scene.vehicle, packet);
  }
}
