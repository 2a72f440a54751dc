// `baudguard doctor` on real firmware, and what the guard's streams take of a narrow link.
import { common } from 'node-mavlink';
import { AUTOPILOTS } from '../../src/kernel/vehicle/identity.js';
import type { DoctorReport } from '../../src/tools/doctor/report.js';
import { HARNESS, type Autopilot, type Setup } from '../firmware/firmware.js';
import { nowS, sleep } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { command } from '../mavlink/messages.js';
import { Peer } from '../mavlink/peer.js';
import { checkNoIntervention } from './judgements.js';
import { cruise, takeOff } from './manoeuvres.js';

export const BYTES_PER_S_AT_57600 = 5760;
/** The doctor's advice for MAV_n_RATE, which does not count the answers to polls and probes. */
const PX4_STREAMS_AT_57600 = 5200;
const MEASURE_S = 5;
/** PX4 then logs that the guard is gone, and on a narrow link sets room aside for that text. */
const GUARD_MISSED_S = 9;
const READS = ['PING', 'GET_MESSAGE_INTERVAL'];
/** PX4's default for its second port, and the harness's choice for its own link to ArduCopter. */
const NO_FORWARDING = 'forwarding_off';

export async function askDoctor({ guard, timeline }: Flight, ...flags: string[]): Promise<DoctorReport> {
  const output = await guard.doctor(...flags);
  timeline.note('harness', output.replace(/\s+/g, ' '));
  return JSON.parse(output) as DoctorReport;
}

export const codesIn = ({ findings }: DoctorReport): string[] => findings.map(({ code }) => code).sort();

export async function measureTelemetry({ tap }: Flight): Promise<number> {
  const [startS, startBytes] = [nowS(), tap.telemetryBytes];
  await sleep(MEASURE_S);
  return (tap.telemetryBytes - startBytes) / (nowS() - startS);
}

/** What the autopilot says of each stream that the doctor may raise. */
async function readIntervals(link: Peer, autopilot: Autopilot): Promise<string[]> {
  const intervals: string[] = [];
  for (const id of AUTOPILOTS[autopilot].streamsHz.keys()) {
    const question = command(common.MavCmd.GET_MESSAGE_INTERVAL, [id]);
    const answer = await link.ask(question, common.MessageInterval, ({ messageId }) => messageId === id);
    if (!answer) throw new Error(`the autopilot did not report the interval of message ${id}`);
    intervals.push(`message ${id}: ${answer.intervalUs} µs`);
  }
  return intervals;
}

function examination(name: string, setup: Setup, wanted: Record<Autopilot, string[]>): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { agent, check, firmware, guard, tap } = flight;
    check.equal('findings while the guard runs', codesIn(await askDoctor(flight)), 'port_busy');
    agent.quit();
    await guard.stop();
    // The guard's rates outlast it, and would leave the doctor none to raise.
    const direct = new Peer(HARNESS, firmware.sideLink.vehicle, (bytes) => tap.inject(bytes));
    direct.send(command(common.MavCmd.SET_MESSAGE_INTERVAL, [common.Attitude.MSG_ID, -1]));
    direct.send(command(common.MavCmd.SET_MESSAGE_INTERVAL, [common.ScaledPressure.MSG_ID, 1e6]));
    await sleep(GUARD_MISSED_S);
    tap.onTelemetry = direct.receive;
    const intervals = await readIntervals(direct, firmware.autopilot);
    const before = await measureTelemetry(flight);
    check.report('telemetry before, in bytes a second', before);
    const startS = nowS();
    const report = await askDoctor(flight);
    check.report("the doctor's time", nowS() - startS, 's');
    check.equal('findings', codesIn(report), [...wanted[firmware.autopilot], NO_FORWARDING].sort());
    const sent = tap.steering('agent', startS);
    check.none(
      'what it sent besides reads and stream rates',
      sent.filter((frame) => !READS.includes(frame.name)),
    );
    const isWide = setup.linkBytesPerS === undefined;
    if (isWide)
      check.atLeast('telemetry during, over before', (report.bytes_per_s?.measured ?? 0) / before, 1.04, '×');
    const after = await measureTelemetry(flight);
    check.report('telemetry afterwards', after);
    // PX4 scales its streams to fill an overloaded link, so its bytes say nothing of their rates.
    if (isWide || firmware.autopilot !== 'px4')
      check.atMost('its change', Math.abs(after / before - 1), 0.04, '×');
    const changed = (await readIntervals(direct, firmware.autopilot)).filter(
      (each) => !intervals.includes(each),
    );
    check.equal('stream intervals that it left changed', changed, []);
  }
  return { name, setup, fly };
}

export const WELL_SET = {
  px4: { COM_OBL_RC_ACT: 5, COM_RC_OVERRIDE: 3 },
  ardupilot: { FS_GCS_ENABLE: 1, MAV_GCS_SYSID: 1 },
};
const BADLY_SET = {
  px4: { MAV_FWDEXTSP: 0, COM_OBL_RC_ACT: 7, COM_OF_LOSS_T: 10 },
  ardupilot: { GUID_OPTIONS: 40, GUID_TIMEOUT: 0.1, FS_EKF_ACTION: 2 },
};

const narrowLink: Scenario = {
  name: 'narrow-link',
  setup: { linkBytesPerS: PX4_STREAMS_AT_57600 },
  config: { autopilot_baud: 57_600 },
  async fly(flight) {
    await takeOff(flight, 5);
    await cruise(flight);
    flight.check.atMost('telemetry, in bytes a second', await measureTelemetry(flight), BYTES_PER_S_AT_57600);
    checkNoIntervention(flight);
  },
};

export const EXAMINATIONS: Scenario[] = [
  examination('doctor', { parameters: WELL_SET }, { px4: [], ardupilot: [] }),
  examination(
    'doctor-badly-set',
    { parameters: BADLY_SET, linkBytesPerS: BYTES_PER_S_AT_57600 / 2 },
    {
      px4: [
        'setpoints_dropped',
        'offboard_loss_action',
        'offboard_loss_timeout',
        'no_stick_override',
        'rates_too_low',
      ],
      ardupilot: [
        'raw_thrust',
        'guided_unstabilized',
        'offboard_loss_timeout',
        'estimator_failsafe',
        'guard_death_unnoticed',
      ],
    },
  ),
  narrowLink,
];
