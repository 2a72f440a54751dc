// What requests.ts and side-setpoints.ts remember.
import type { Vector3 } from '../../geometry/vector.js';

export interface Stream {
  /** Frames since the window began. */
  count: number;
  /** Requests since the stream was last healthy. */
  tries: number;
  askedS: number;
  /** The rate that another client asked for, so that we never lower it. */
  othersHz: number;
  lowered: boolean;
  /** It was asked for this many times faster than planned, to make up for a transfer. */
  haste: number;
  /** How many more windows end with a request that undoes that, since any may be lost. */
  restoresLeft: number;
}

/** How many transfers the guard makes up for. */
export interface Haste {
  transfers: number;
  changedS: number;
  /** When the sample was true by which the last cycle counted fewer. */
  fewerS?: number;
}

export interface LinkBudget {
  /** What it was seen to carry while frames queued for it. */
  bytesPerS: number;
  maxImuHz: number;
  /** Since either was lowered. */
  calmWindows: number;
  /** It filled again when given more, so that is not tried again in this flight. */
  isProven: boolean;
  isSigned: boolean;
  /** The rates that follow from those, by message id, and what they cost. */
  isPlanned: boolean;
  ratesHz: Partial<Record<number, number>>;
  cost: string | undefined;
  /** Of the window under way. */
  bytes: number;
  longestWaitS: number;
  heardS: number;
  /** At the end of any window since a queue was last seen. */
  leastDelayS: number;
  /** The last one. */
  wasFull: boolean;
}

export interface Upkeep {
  link: LinkBudget;
  streams: Partial<Record<number, Stream>>;
  windowStartS: number | undefined;
  firstWindow: boolean;
  /** Parameters to read, or to read again. */
  unread: string[];
  /** How often the radio's parameters have been asked for in vain. */
  radioTries: number;
  stickTries: number;
  /** What agents have asked for, by message id. */
  agentStreams: Partial<Record<number, { hz: number; atS: number }>>;
  /** The same, by the id of a legacy stream. */
  agentGroups: Partial<Record<number, { hz: number; atS: number }>>;
  /** When the legacy stream requests of agents will have been paid for. */
  interruptedUntilS: number;
  /** When each kind of transfer was last seen to run, and until when one on another port is taken to. */
  transferS: { parameters: number; file: number; unseen: number; mission: number };
  /** Of the last parameter that came. */
  parameterIndex: number;
  haste: Haste;
  /** In how many the guard has polled its streams. */
  stalledCycles: number;
  silent: boolean;
  /** Frames by message id since the window began, and requests by message id or parameter. */
  witnesses: {
    counts: Partial<Record<number, number>>;
    tries: Partial<Record<number | string, number>>;
    windowStartS: number | undefined;
    isWiringRead: boolean;
  };
}

export function newUpkeep(parameters: readonly string[] = []): Upkeep {
  return {
    link: {
      ...{
        bytesPerS: Infinity,
        maxImuHz: Infinity,
        calmWindows: 0,
        isProven: false,
        isSigned: false,
        isPlanned: false,
        ratesHz: {},
        cost: undefined,
      },
      ...{ bytes: 0, longestWaitS: 0, heardS: -Infinity, leastDelayS: Infinity, wasFull: false },
    },
    streams: {},
    windowStartS: undefined,
    firstWindow: true,
    unread: [...parameters],
    radioTries: 0,
    stickTries: 0,
    agentStreams: {},
    agentGroups: {},
    interruptedUntilS: -Infinity,
    transferS: { parameters: -Infinity, file: -Infinity, unseen: -Infinity, mission: -Infinity },
    parameterIndex: -1,
    haste: { transfers: 0, changedS: -Infinity },
    stalledCycles: 0,
    silent: false,
    witnesses: { counts: {}, tries: {}, windowStartS: undefined, isWiringRead: false },
  };
}

export interface Echo {
  positionNedM: Vector3 | undefined;
  velocityNedMps: Vector3;
  atS: number;
}

export interface SideWatch {
  /** The mode being watched, and since when. Undefined while the autopilot takes no setpoints. */
  stretch: { mode: number; sinceS: number } | undefined;
  /** The last echo that what we saw explains. */
  explained: Echo | undefined;
  echoS: number;
  /** When the last few echoes came that nothing explains. */
  foreignS: number[];
}

export function newSideWatch(): SideWatch {
  return { stretch: undefined, explained: undefined, echoS: -Infinity, foreignS: [] };
}
