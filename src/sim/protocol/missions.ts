import { common } from 'node-mavlink';
import { build, type Received, type Sender } from './codec.js';
import { FloatMissionItem, MissionRequest, MissionSetCurrent } from './legacy.js';
import { replyTo, type Port } from './port.js';

export type MissionItem = Readonly<common.MissionItemInt>;

export interface MissionDialect {
  /** ArduPilot keeps item 0 for home, and flies from item 1. */
  firstFlownIndex: number;
  /** ArduPilot asks for items with the older message, and takes either kind in answer. */
  request: typeof MissionRequest | typeof common.MissionRequestInt;
}

interface Upload {
  sender: Sender;
  missionType: common.MavMissionType;
  count: number;
  items: MissionItem[];
  askedAtS: number;
  heardAtS: number;
}

const { MavMissionResult: Result } = common;
const { MISSION: FLIGHT_PLAN, ALL: ALL_TYPES } = common.MavMissionType;
const MAX_ITEMS = 700;
const ASK_AGAIN_S = 1;
const UPLOAD_TIMEOUT_S = 5;

export function toIntegerItem(item: FloatMissionItem | common.MissionItemInt): MissionItem {
  const fields: MissionItem = item;
  if (item instanceof common.MissionItemInt) return fields;
  return { ...fields, x: Math.round(item.x * 1e7), y: Math.round(item.y * 1e7) };
}

/** The stored mission and its transfer protocol. Fences and rally points are stored, but not flown. */
export class Missions {
  readonly #port: Port;
  readonly #dialect: MissionDialect;
  readonly #lists = new Map<common.MavMissionType, readonly MissionItem[]>();
  #upload: Upload | undefined;
  #index: number;
  #revision = 0;

  constructor(port: Port, dialect: MissionDialect) {
    this.#port = port;
    this.#dialect = dialect;
    this.#index = dialect.firstFlownIndex;
  }

  get items(): readonly MissionItem[] {
    return this.#lists.get(FLIGHT_PLAN) ?? [];
  }

  get isEmpty(): boolean {
    return this.items.length <= this.#dialect.firstFlownIndex;
  }

  /** The item to fly now. Undefined once the mission is over. */
  get current(): MissionItem | undefined {
    return this.items[this.#index];
  }

  /** Changes whenever somebody replaces the mission or jumps within it. */
  get revision(): number {
    return this.#revision;
  }

  /** False if there is no such item. */
  jumpTo(index: number): boolean {
    if (!this.items[index]) return false;
    this.#moveTo(index);
    return true;
  }

  rewind(): void {
    this.#moveTo(0);
  }

  reportReached(): void {
    this.#port.send(build(common.MissionItemReached, { seq: this.#index }));
  }

  advance(): void {
    this.#index += 1;
    this.#port.send(this.progress(true));
  }

  progress(flying?: boolean): common.MissionCurrent {
    const { MissionState: State } = common;
    const unfinished = flying ? State.ACTIVE : State.NOT_STARTED;
    return build(common.MissionCurrent, {
      seq: Math.min(this.#index, this.items.length - 1),
      total: this.items.length - this.#dialect.firstFlownIndex,
      missionState: this.isEmpty ? State.NO_MISSION : this.current ? unfinished : State.COMPLETE,
    });
  }

  receive(received: Received, timeS: number): void {
    const { message } = received;
    if (message instanceof common.MissionCount) {
      this.#startUpload(received, message, timeS);
    } else if (message instanceof common.MissionItemInt || message instanceof FloatMissionItem) {
      this.#takeItem(toIntegerItem(message), timeS);
    } else if (message instanceof common.MissionRequestList) {
      const { missionType } = message;
      const count = this.#lists.get(missionType)?.length ?? 0;
      this.#port.send(build(common.MissionCount, { ...replyTo(received), missionType, count }));
    } else if (message instanceof common.MissionRequestInt || message instanceof MissionRequest) {
      this.#sendItem(received, message);
    } else if (message instanceof common.MissionClearAll) {
      const { missionType } = message;
      for (const type of this.#lists.keys()) {
        if (missionType === type || missionType === ALL_TYPES) this.#store(type, []);
      }
      this.acknowledge(received, Result.ACCEPTED, missionType);
    } else if (message instanceof MissionSetCurrent && this.jumpTo(message.seq)) {
      this.#port.send(this.progress());
    }
  }

  /** Asks again for an item that did not come, and gives up on a sender that has gone. */
  step(timeS: number): void {
    const upload = this.#upload;
    if (!upload) return;
    if (timeS - upload.heardAtS > UPLOAD_TIMEOUT_S) {
      this.#upload = undefined;
      this.acknowledge(upload.sender, Result.OPERATION_CANCELLED, upload.missionType);
    } else if (timeS - upload.askedAtS > ASK_AGAIN_S) {
      this.#continueUpload(upload, timeS);
    }
  }

  acknowledge(
    sender: Sender,
    type: common.MavMissionResult,
    missionType: common.MavMissionType = FLIGHT_PLAN,
  ): void {
    this.#port.send(build(common.MissionAck, { ...replyTo(sender), type, missionType }));
  }

  /** A reboot keeps the lists, and forgets all progress. */
  reboot(): void {
    this.#upload = undefined;
    this.rewind();
  }

  #moveTo(index: number): void {
    this.#index = Math.max(index, this.#dialect.firstFlownIndex);
    this.#revision += 1;
  }

  #store(missionType: common.MavMissionType, items: readonly MissionItem[]): void {
    this.#lists.set(missionType, items);
    if (missionType === FLIGHT_PLAN) this.rewind();
  }

  #startUpload(sender: Sender, { count, missionType }: common.MissionCount, timeS: number): void {
    if (count > MAX_ITEMS) {
      this.acknowledge(sender, Result.NO_SPACE, missionType);
      return;
    }
    this.#upload = { sender, missionType, count, items: [], askedAtS: timeS, heardAtS: timeS };
    this.#continueUpload(this.#upload, timeS);
  }

  #takeItem(item: MissionItem, timeS: number): void {
    const upload = this.#upload;
    if (upload?.missionType !== item.missionType || item.seq !== upload.items.length) return;
    upload.items.push(item);
    upload.heardAtS = timeS;
    this.#continueUpload(upload, timeS);
  }

  #continueUpload(upload: Upload, timeS: number): void {
    const { sender, missionType, items } = upload;
    if (items.length < upload.count) {
      upload.askedAtS = timeS;
      this.#port.send(build(this.#dialect.request, { ...replyTo(sender), missionType, seq: items.length }));
      return;
    }
    this.#upload = undefined;
    this.#store(missionType, items);
    this.acknowledge(sender, Result.ACCEPTED, missionType);
  }

  #sendItem(sender: Sender, request: MissionRequest | common.MissionRequestInt): void {
    const item = this.#lists.get(request.missionType)?.[request.seq];
    if (!item) {
      this.acknowledge(sender, Result.INVALID_SEQUENCE, request.missionType);
      return;
    }
    const fields = { ...item, ...replyTo(sender), current: Number(item === this.current) };
    this.#port.send(
      request instanceof common.MissionRequestInt
        ? build(common.MissionItemInt, fields)
        : build(FloatMissionItem, { ...fields, x: item.x / 1e7, y: item.y / 1e7 }),
    );
  }
}
