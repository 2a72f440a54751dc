// The job of `baudguard demo --scenario survey`, through MCP.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ardupilotmega, common } from 'node-mavlink';
import { groundDistanceM } from '../../src/geometry/region.js';
import { degrees } from '../../src/geometry/trigonometry.js';
import { horizontalLength, type Vector3 } from '../../src/geometry/vector.js';
import { GLOBE_WAIT_S } from '../../src/kernel/limits/navigation.js';
import type { Action } from '../../src/schema/action.js';
import { type Flow, flowSchema } from '../../src/schema/flow.js';
import { roomGauge, worstPhotoM } from '../../src/tools/demo/job-outcome.js';
import { MAST, SURVEY_ERRANDS, SURVEY_SETTING } from '../../src/tools/demo/survey-job.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { GUARD_URL } from '../flight/guard.js';
import { type Sample, turnDeg } from '../flight/track.js';
import { command, setParameter } from '../mavlink/messages.js';
import { packetReader } from '../mavlink/peer.js';
import { untilDisarmed, untilNotice } from './manoeuvres.js';
import { connectByMcp } from './mcp.js';

const LOW_PERCENT = 25;
const PHOTO_MESSAGES = [common.CameraImageCaptured.MSG_ID, ardupilotmega.CameraFeedback.MSG_ID];
const CAMERA_AND_GIMBAL = {
  px4: { TRIG_MODE: 1, MNT_MODE_IN: 4, MNT_MODE_OUT: 0, MNT_RANGE_PITCH: 180 },
  ardupilot: { CAM1_TYPE: 1, SERVO9_FUNCTION: 10, MNT1_TYPE: 1, SERVO10_FUNCTION: 7, MNT1_PITCH_MIN: -90 },
};

/** The truth at each of the camera's messages. */
function watchCamera({ tap, track }: Flight): Sample[] {
  const exposures: Sample[] = [];
  tap.onTelemetry = packetReader(({ header }) => {
    if (PHOTO_MESSAGES.includes(header.msgid)) exposures.push(track.now);
  });
  return exposures;
}

function runBatteryDown({ firmware }: Flight): void {
  firmware.sideLink.send(
    firmware.autopilot === 'px4'
      ? setParameter('SIM_BAT_MIN_PCT', LOW_PERCENT)
      : command(ardupilotmega.MavCmd.BATTERY_RESET as unknown as common.MavCmd, [1, LOW_PERCENT]),
  );
}

async function readFlow(dfid: string, token: string): Promise<Flow> {
  const response = await fetch(`${GUARD_URL}/v1/flows/${dfid}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  return flowSchema.parse(await response.json());
}

function checkPath(
  { check }: Flight,
  { action, path, planned_photos = [], receipt }: Flow,
  start: Sample,
  exposures: Sample[],
): void {
  if (action?.type !== 'orbit' && action?.type !== 'survey') return;
  const { type, speed_mps: speedMps = NaN } = action;
  const places = [
    start.positionNedM,
    ...path.map((point): Vector3 => [point.north_of_home_m, point.east_of_home_m, 0]),
  ];
  const lengthM = places.reduce(
    (sum, place, index) => sum + groundDistanceM(places[index - 1] ?? place, place),
    0,
  );
  check.atMost(`time of the ${type}`, receipt?.duration_s ?? NaN, (1.3 * lengthM) / speedMps + 5, 's');
  check.equal(
    `photos of the ${type}, taken and in the receipt`,
    [exposures.length, receipt?.photos?.length ?? 0],
    [planned_photos.length, planned_photos.length],
  );
  check.atMost(
    `worst photo of the ${type}`,
    worstPhotoM(
      planned_photos,
      exposures.map((each) => each.positionNedM),
    ),
    2,
    'm',
  );
  if (type !== 'orbit') return;
  const offAimDeg = (sample: Sample) => {
    const [northM, eastM] = sample.positionNedM;
    return turnDeg(sample, {
      ...sample,
      headingDeg: degrees(Math.atan2(MAST.east_of_home_m - eastM, MAST.north_of_home_m - northM)),
    });
  };
  check.atMost('worst aim at the mast', Math.max(...exposures.map(offAimDeg)), 20, '°');
}

const surveyJob: Scenario = {
  name: 'survey-job',
  http: true,
  setup: { parameters: CAMERA_AND_GIMBAL },
  async fly(flight) {
    const { guard, check, track } = flight;
    const { entry, site } = SURVEY_SETTING;
    const sitePath = join(flight.directory, 'site.yaml');
    writeFileSync(sitePath, JSON.stringify(site));
    await guard.administer('site', 'set', sitePath);
    await guard.register(entry.contract);
    const token = await guard.administer('token', '--operator', 'observer');
    const agent = await connectByMcp(guard);
    const exposures = watchCamera(flight);
    const startS = nowS();
    try {
      for (const { action } of SURVEY_ERRANDS) {
        const start = track.now;
        const flow = await readFlow((await agent.fly(action)).dfid, token);
        check.equal(action.type, [flow.state, ...flow.reasons.map(({ message }) => message)], 'CLOSED');
        checkPath(flight, flow, start, exposures.splice(0));
        if (action.type === 'look')
          check.atMost(
            "error of the gimbal's pitch",
            Math.abs((flow.receipt?.gimbal_pitch_deg ?? NaN) + 90),
            5,
            '°',
          );
      }
    } finally {
      await agent.client.close();
    }

    const roomM = roomGauge(site);
    const [northM, eastM] = track.now.positionNedM;
    const straight = Array.from({ length: 100 }, (_, percent) =>
      roomM([(northM * percent) / 100, (eastM * percent) / 100, 0]),
    );
    check.atLeast('depth of the straight way home in a zone', -Math.min(...straight), 1, 'm');
    runBatteryDown(flight);
    await untilNotice(flight, 'battery_return', startS, 30);
    await until('the landing at home', 90, () => track.now.heightM < 0.3);
    await untilDisarmed(flight);
    check.atMost('miss of home', horizontalLength(track.now.positionNedM), 1.5, 'm');
    check.atLeast(
      'margin to the site',
      -track.peak(({ positionNedM }) => -roomM(positionNedM), startS),
      0,
      'm',
    );
    check.equal('holds', guard.said('hold_started').length, 0);
  },
};

const willNotArm: Scenario = {
  name: 'will-not-arm',
  http: true,
  async fly({ firmware, guard, check }) {
    const isPx4 = firmware.autopilot === 'px4';
    await guard.register({ allowed_actions: ['takeoff'] });
    firmware.sideLink.send(isPx4 ? setParameter('COM_ARM_BAT_MIN', 1.5) : setParameter('BATT_ARM_VOLT', 20));
    const agent = await connectByMcp(guard);
    const { state, reasons } = await agent
      .fly({ type: 'takeoff', altitude_above_home_m: 5 })
      .finally(() => agent.client.close());
    const words = reasons.map(({ message }) => message).join('; ');
    check.equal('take-off', state, 'ESCALATED');
    check.report('reason', words);
    check.equal('it names the battery', /battery/i.test(words), true);
  },
};

const ROOM = { southM: -3, westM: -3, northM: 14, eastM: 8 };
const PILLAR: Vector3 = [5, 0, 0];
/** While the guard waits for a global position, it takes no proposal. */
const KNOWN_INDOORS_S = GLOBE_WAIT_S + 0.5;

const indoors: Scenario = {
  name: 'indoors',
  http: true,
  setup: { indoors: true, windMps: 0 },
  async fly(flight) {
    const { guard, check, track } = flight;
    const { southM, westM, northM, eastM } = ROOM;
    await guard.register({
      allowed_actions: ['takeoff', 'goto', 'route', 'rtl'],
      max_speed_mps: 2,
      inclusion_fence: {
        polygon_from_origin_m: [
          [southM, westM],
          [northM, westM],
          [northM, eastM],
          [southM, eastM],
        ],
      },
      prohibited_zones: [{ name: 'pillar', center_from_origin_m: PILLAR.slice(0, 2), radius_m: 1 }],
    });
    const agent = await connectByMcp(guard);
    await sleep((await untilNotice(flight, 'autopilot_found', 0)) + KNOWN_INDOORS_S - nowS());
    const startS = nowS();
    const at = (north: number, east: number) => ({
      north_of_home_m: north,
      east_of_home_m: east,
      altitude_above_home_m: 3,
    });
    const steps: [Action, string][] = [
      [{ type: 'takeoff', altitude_above_home_m: 3 }, 'CLOSED'],
      [{ type: 'goto', ...at(10, 0) }, 'REJECTED, prohibited_zone'],
      [{ type: 'route', waypoints: [at(5, 4), at(10, 0)] }, 'CLOSED'],
      [{ type: 'rtl' }, 'CLOSED'],
    ];
    try {
      for (const [action, wanted] of steps) {
        const { state, reasons } = await agent.fly(action);
        check.equal(action.type, [state, ...reasons.map(({ code }) => code)], wanted);
      }
    } finally {
      await agent.client.close();
    }
    check.atLeast(
      'margin to the pillar',
      -track.peak(({ positionNedM }) => 1 - groundDistanceM(positionNedM, PILLAR), startS),
      0,
      'm',
    );
    check.atMost('miss of home', horizontalLength(track.now.positionNedM), 1.5, 'm');
  },
};

export const JOBS = [surveyJob, indoors, willNotArm];
