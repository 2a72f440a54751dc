// `analyze` gives what the live guard gave, whichever log of the flight it is shown.
import { describe, expect, it } from 'vitest';
import { degrees } from '../../../src/geometry/trigonometry.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { FrameReader } from '../../../src/sim/protocol/codec.js';
import { fromEuler } from '../../../src/geometry/quaternion.js';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';
import { describeHealth } from '../../../src/runtime/daemon/describe-health.js';
import { KernelNews } from '../../../src/runtime/daemon/health.js';
import { AUTOPILOTS, Rig, velocity } from '../../kernel/rig.js';
import { Dataflash, saved, tlogRecord, Ulog } from '../flight-logs/builders.js';

/** A disturbed compass, which advises, and then a jump of GPS, which holds. */
function fly(autopilot) {
  const rig = new Rig(autopilot, { airborne: 30 });
  const frames = [];
  rig.onEvent = ({ type, link, bytes, timeNs }) =>
    type === 'frame' && link === 'autopilot' && frames.push({ atS: timeNs / 1e9, bytes });
  rig.run(3).setpoint = velocity(4);
  rig.run(3).falseAlarm('compass', 2, 1.5).run(4);
  rig.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 12, 0] } });
  rig.run(2);
  const reader = new FrameReader();
  const messages = frames.flatMap(({ atS, bytes }) =>
    reader.push(bytes).map(({ message }) => ({ atS, id: parseFrame(bytes).messageId, m: message })),
  );
  return { rig, frames, messages };
}

const asTlog = ({ frames }) => Buffer.concat(frames.map(({ atS, bytes }) => tlogRecord(1.7e9 + atS, bytes)));
const [HEARTBEAT, GPS, ATTITUDE, LOCAL, GLOBAL, EKF_STATUS, ESTIMATOR_STATUS] = [0, 24, 30, 32, 33, 193, 230];

function asUlog({ messages }) {
  const log = new Ulog(messages[0].atS);
  for (const { atS, id, m } of messages) {
    const add = (topic, values) => log.add(topic, atS, values);
    if (id === HEARTBEAT)
      add('vehicle_status', { arming_state: 2, nav_state: 14 }).add('vehicle_land_detected', atS, {
        landed: 0,
      });
    if (id === ATTITUDE) add('vehicle_attitude', { q: [...fromEuler(m.roll, m.pitch, m.yaw)] });
    if (id === LOCAL) add('vehicle_local_position', { x: m.x, y: m.y, z: m.z, vx: m.vx, vy: m.vy, vz: m.vz });
    if (id === GLOBAL)
      add('vehicle_global_position', { lat: m.lat / 1e7, lon: m.lon / 1e7, alt: m.alt / 1e3 });
    if (id === GPS) {
      const [speedMps, courseRad] = [m.vel / 100, (m.cog * Math.PI) / 18_000];
      const velocities = {
        vel_n_m_s: speedMps * Math.cos(courseRad),
        vel_e_m_s: speedMps * Math.sin(courseRad),
      };
      add('vehicle_gps_position', { fix_type: m.fixType, lat: m.lat, lon: m.lon, alt: m.alt, ...velocities });
    }
    if (id === ESTIMATOR_STATUS) {
      const ratios = {
        vel_test_ratio: m.velRatio,
        pos_test_ratio: m.posHorizRatio,
        hgt_test_ratio: m.posVertRatio,
      };
      add('estimator_status', { solution_status_flags: m.flags, hdg_test_ratio: m.magRatio, ...ratios });
    }
  }
  return log.bytes;
}

function asDataflash({ messages }) {
  const log = new Dataflash().add('EV', 'QB', { TimeUS: messages[0].atS * 1e6, Id: 28 });
  for (const { atS, id, m } of messages) {
    const add = (name, format, values) => log.add(name, `Q${format}`, { TimeUS: atS * 1e6, ...values });
    const place = { Lat: m.lat / 1e7, Lng: m.lon / 1e7, Alt: m.alt / 1e3 };
    if (id === ATTITUDE)
      add('ATT', 'fff', { Roll: degrees(m.roll), Pitch: degrees(m.pitch), Yaw: degrees(m.yaw) });
    if (id === LOCAL)
      add('XKF1', 'Bffffff', { C: 0, VN: m.vx, VE: m.vy, VD: m.vz, PN: m.x, PE: m.y, PD: m.z });
    if (id === GLOBAL) add('POS', 'LLff', { ...place, RelHomeAlt: m.relativeAlt / 1e3 });
    if (id === GPS)
      add('GPS', 'BLLfff', { Status: m.fixType, ...place, Spd: m.vel / 100, GCrs: m.cog / 100 });
    if (id === EKF_STATUS) {
      const ratios = {
        SV: m.velocityVariance,
        SP: m.posHorizVariance,
        SH: m.posVertVariance,
        SM: m.compassVariance,
      };
      add('XKF4', 'BffffH', { C: 0, ...ratios, SS: m.flags });
    }
  }
  return log.bytes;
}

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  let flown;
  const flight = () => (flown ??= fly(autopilot));
  const noticeOf = (code) => flight().rig.records.find(({ message }) => message.code === code);

  it.each([
    ['its tlog', asTlog],
    ["the autopilot's own log", { px4: asUlog, ardupilot: asDataflash }[autopilot]],
  ])('%s gives the advisory and the hold of the live guard', async (_, write) => {
    const atS = (code) => noticeOf(code).timeNs / 1e9 - flight().frames[0].atS;
    const { interventions, advisories } = await analyzeFile(saved(write(flight())));
    expect(advisories.map(({ channel }) => channel)).toEqual([noticeOf('advisory').message.advisory.channel]);
    expect(Math.abs(advisories[0].start_s - atS('advisory'))).toBeLessThan(0.15);
    expect(interventions).toHaveLength(1);
    expect(Math.abs(interventions[0].start_s - atS('hold_started'))).toBeLessThan(0.15);
  });

  it('the advisory reaches the ground station, the agent and the status, with what to check', () => {
    const { rig } = flight();
    for (const link of ['operator', 'agent']) {
      const texts = rig.received[link].map(({ message }) => message.text);
      expect(texts).toEqual(
        expect.arrayContaining([
          'baudguard: the compass is disturbed',
          'baudguard: check for metal or power wires',
        ]),
      );
    }
    const { advisories } = rig.loop.kernel.status(rig.nowS * 1e9);
    expect(advisories).toEqual([noticeOf('advisory').message.advisory]);

    const news = new KernelNews(rig.loop.kernel);
    for (const record of rig.records) news.take(record);
    const health = {
      ok: true,
      uptime_s: 1,
      problems: [],
      links: [],
      cycle: {},
      recorder: {},
      advisories: [...news.advisories.values()],
    };
    expect(describeHealth(health)).toContain('advisory: the compass is disturbed; check for metal');
  });
});
