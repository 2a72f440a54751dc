// The rig with its agent link bound to a contract, and the frames that scripts send.
import { common } from 'node-mavlink';
import { fromEuler } from '../../../src/geometry/quaternion.js';
import { HOME, toGeo } from '../../../src/sim/physics/geodesy.js';
import { build } from '../../../src/sim/protocol/codec.js';
import { GovernedRig, registered } from '../flows/governed.js';

const TARGET = { targetSystem: 1, targetComponent: 1 };
export const MASK = {
  position: 0x0df8,
  velocity: 0x0dc7,
  acceleration: 0x0c3f,
  all: 0x0c00,
};
export const HOME_AMSL_M = HOME.altitudeMslM;

let versions = 0;

function degreesE7(northM, eastM) {
  const { latitudeDeg, longitudeDeg } = toGeo([northM, eastM, 0]);
  return [latitudeDeg, longitudeDeg].map((angle) => Math.round(angle * 1e7));
}

export const local = (typeMask, fields, coordinateFrame = 1) =>
  build(common.SetPositionTargetLocalNed, {
    ...TARGET,
    coordinateFrame,
    typeMask,
    ...fields,
  });

export function global(northM, eastM, alt, coordinateFrame = 6) {
  const [latInt, lonInt] = degreesE7(northM, eastM);
  const fields = {
    coordinateFrame,
    typeMask: MASK.position,
    latInt,
    lonInt,
    alt,
  };
  return build(common.SetPositionTargetGlobalInt, { ...TARGET, ...fields });
}

/** Nose down, facing north. */
export function lean(pitchDeg, thrust = 0.5, more = {}) {
  const q = [...fromEuler(0, (-pitchDeg * Math.PI) / 180, 0)];
  return build(common.SetAttitudeTarget, {
    ...TARGET,
    typeMask: 7,
    q,
    thrust,
    ...more,
  });
}

export function reposition(northM, eastM, heightM, speedMps = -1) {
  const [_param5, _param6] = degreesE7(northM, eastM);
  const fields = {
    _param1: speedMps,
    _param2: 1,
    _param4: NaN,
    _param5,
    _param6,
    _param7: HOME_AMSL_M + heightM,
  };
  return build(common.CommandInt, {
    ...TARGET,
    command: 192,
    frame: 0,
    ...fields,
  });
}

export function item(seq, [northM, eastM, z], more = {}) {
  const [x, y] = degreesE7(northM, eastM);
  return build(common.MissionItemInt, {
    ...TARGET,
    seq,
    frame: 6,
    command: 16,
    autocontinue: 1,
    x,
    y,
    z,
    ...more,
  });
}

export const message = (kind, fields = {}) => build(kind, { ...TARGET, ...fields });

export class BoundRig extends GovernedRig {
  /** Hovering at 10 m, within 60 m of home, 20 m up and 8 m/s unless `contract` says otherwise. */
  constructor(autopilot, contract = {}, options = {}) {
    super(autopilot, {}, options);
    this.bind(contract);
  }

  /** Each call is a new version. `others` stay registered beside it. */
  bind(contract, entry?, ...others) {
    return this.register(...others, registered('agent', contract, { version: `2.${++versions}`, ...entry }));
  }

  /** `passed`, or the rule that the frame's flow was rejected by. */
  verdictOn(frame, link = 'agent') {
    if (this.send(link, frame)) return 'passed';
    const { dfid, reason } = this.messages('/mavlink/frames').findLast((entry) => entry.link === link);
    const [found] = this.flow({ dfid })?.reasons ?? [];
    return found ? (found.rule ?? found.code) : reason;
  }

  /** The verdict on each item. The first is the place of home, since ArduCopter overwrites it. */
  upload(places, link = 'agent') {
    const items = [[0, 0, 10], ...places].map((each, seq) => item(seq, each, each[3]));
    this.send(link, message(common.MissionCount, { count: items.length }));
    const verdicts = items.map((each) => this.run(0.05).verdictOn(each, link));
    this.run(0.05);
    return verdicts.slice(1);
  }

  /** Runs, and returns the extremes of the vehicle's true flight. */
  extremes(seconds) {
    const most = {
      distanceM: 0,
      heightM: 0,
      depthM: -Infinity,
      speedMps: 0,
      climbMps: 0,
    };
    this.run(seconds, () => {
      most.distanceM = Math.max(most.distanceM, this.distanceFromM([0, 0]));
      most.heightM = Math.max(most.heightM, this.heightM);
      most.depthM = Math.max(most.depthM, -this.heightM);
      most.speedMps = Math.max(most.speedMps, this.speedMps);
      most.climbMps = Math.max(most.climbMps, Math.abs(this.vehicle.truth.velocityNedMps[2]));
    });
    return { ...most, lowestM: -most.depthM };
  }
}
