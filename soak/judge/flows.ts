// Every proposal is answered, one flow flies at a time, and a receipt is true.
import { add, horizontalLength, length, subtract } from '../../src/geometry/vector.js';
import type { ActionOf } from '../../src/schema/action.js';
import type { Flow } from '../../src/schema/flow.js';
import { isOpen } from '../../src/schema/readings.js';
import { TOPIC_SCHEMAS } from '../../src/schema/records.js';
import { HOME, toNed } from '../../src/sim/physics/geodesy.js';
import { Failure } from '../failure.js';
import type { Containment } from './containment.js';
import type { Choice, Judge, Scene } from './scene.js';

const MAX_MISS_M = 5;
const EXPIRY_DELAY_NS = 0.5e9;

export class Flows implements Judge {
  /** Of this run of the guard. */
  readonly open = new Map<string, Flow>();
  /** The last one to have been flown. */
  lastJob: ActionOf<'route' | 'orbit' | 'survey'> | undefined;
  readonly #scene: Scene;
  readonly #containment: Containment;
  /** The flows that the operator really overrode. */
  readonly #overridden = new Set<string>();
  #cycleNs = 0;
  #isModeForced = false;

  constructor(scene: Scene, containment: Containment) {
    this.#scene = scene;
    this.#containment = containment;
  }

  overridden(dfid: string): void {
    this.#overridden.add(dfid);
  }

  guardEnded(): void {
    this.open.clear();
    this.#cycleNs = 0;
  }

  /** An agent's own frame, or a flow that lands while the guard proceeds, has chosen the place. */
  chosen({ by, changes }: Choice): void {
    const isChosen = ({ frozen_context: { guard } }: Flow) => guard.decision === 'proceed';
    if (changes) this.#isModeForced = by !== 'agent' && !this.#executing.some(isChosen);
  }

  watch(): void {
    const { mode, truth } = this.#scene.vehicle;
    if (mode === 'Land' && this.#isModeForced) this.#containment.excuse(truth.timeS, 'roofs');
    const isOverride = ({ dfid, ruling }: Flow) =>
      ruling?.ruling === 'OVERRIDE' && this.#overridden.has(dfid);
    if (this.#executing.some(isOverride)) this.#containment.excuse(this.#scene.vehicle.truth.timeS, 'limits');
  }

  /** A cycle's record comes before its review of the flows, so this judges what the one before it left. */
  cycled(nowNs: number): void {
    const timeNs = this.#cycleNs;
    this.#cycleNs = nowNs;
    for (const { dfid, state, escalation } of this.open.values()) {
      if (state === 'ESCALATED' && !(timeNs < (escalation?.expires_ns ?? 0) + EXPIRY_DELAY_NS)) {
        throw new Failure('an escalation outlived its time', dfid);
      }
    }
  }

  recorded(flow: Flow): void {
    const { dfid, state, source, reasons, ruling } = flow;
    const { error } = TOPIC_SCHEMAS['/flows'].safeParse(flow);
    if (error) throw new Failure('a flow does not fit its schema', JSON.stringify(error.issues[0]));
    this.#scene.count(`${source} ${state}`);
    for (const { code } of reasons) this.#scene.count(`reason ${code}`);
    if (state === 'EXECUTING' && ruling) this.#scene.count(`flown after ${ruling.ruling}`);
    if (isOpen(flow)) this.open.set(dfid, flow);
    else this.open.delete(dfid);

    const executing = this.#executing.map((each) => each.dfid);
    if (executing.length > 1) throw new Failure('two flows fly at once', executing.join(', '));
    const { action } = flow;
    if (
      state === 'EXECUTING' &&
      (action?.type === 'route' || action?.type === 'orbit' || action?.type === 'survey')
    )
      this.lastJob = action;
    if (state === 'CLOSED' && action) this.#scene.count(`closed ${action.type}`);
    if (state === 'CLOSED') this.#checkArrival(flow);
    if (state !== 'EXECUTING') this.#checkPhotos(flow);
  }

  /** A release flies nothing. */
  get #executing(): Flow[] {
    return [...this.open.values()].filter(
      ({ state, action }) => state === 'EXECUTING' && action?.type !== 'release',
    );
  }

  /** The last photo of a receipt was really taken, and there. */
  #checkPhotos({ dfid, receipt }: Flow): void {
    const { truth, camera } = this.#scene.vehicle;
    if (!this.#containment.isStrict(truth)) return;
    for (const { latitude_deg: latitudeDeg, longitude_deg: longitudeDeg } of receipt?.photos?.slice(-1) ??
      []) {
      const statedNedM = toNed({
        ...HOME,
        latitudeDeg: latitudeDeg ?? NaN,
        longitudeDeg: longitudeDeg ?? NaN,
      });
      if (
        !camera?.exposures.some(
          ({ positionNedM }) => horizontalLength(subtract(positionNedM, statedNedM)) <= MAX_MISS_M,
        )
      )
        throw new Failure('a false photo', `${dfid} names one that was not taken`);
    }
  }

  #checkArrival({ dfid, action, path, receipt, frozen_context: { home } }: Flow): void {
    const { truth } = this.#scene.vehicle;
    const goal = path.at(-1);
    const hasGoal = ['takeoff', 'goto', 'move', 'route', 'orbit', 'survey'].includes(action?.type ?? '');
    if (!goal || !home || !hasGoal || !this.#containment.isStrict(truth)) return;
    const homeNedM = toNed({ ...HOME, latitudeDeg: home.latitude_deg, longitudeDeg: home.longitude_deg });
    const goalNedM = add(homeNedM, [goal.north_of_home_m, goal.east_of_home_m, -goal.altitude_above_home_m]);
    const [missM, statedM] = [length(subtract(truth.positionNedM, goalNedM)), receipt?.miss_m ?? NaN];
    if (missM <= MAX_MISS_M && statedM <= MAX_MISS_M) return;
    throw new Failure(
      'a false receipt',
      `${dfid} closed ${missM.toFixed(1)} m from its goal, and says ${statedM} m`,
    );
  }
}
