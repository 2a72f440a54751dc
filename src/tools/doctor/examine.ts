import { openLink } from '../../runtime/links/link.js';
import { parseLinkUrl } from '../../runtime/links/url.js';
import { BITS_PER_BYTE } from '../../schema/baud.js';
import type { Config } from '../../schema/config.js';
import { readSigningKey } from '../../runtime/signing/key-file.js';
import { unreadParameter } from '../../kernel/vehicle/autopilot.js';
import { AUTOPILOTS } from '../../kernel/vehicle/identity.js';
import { costOf, planStreams, RADIO_ID } from '../../kernel/vehicle/stream-plan.js';
import { ardupilot } from './ardupilot.js';
import { Conversation, sleep } from './conversation.js';
import { readParameters } from './parameters.js';
import { px4 } from './px4.js';
import { judgeRates, nameOf, streamRates } from './rates.js';
import { reach } from './reach.js';
import { type DoctorReport, error, type Finding, warning } from './report.js';
import { examinePort } from './serial-port.js';
import { judgeSigning } from './signing.js';
import { countTraffic, tryStreams } from './streams.js';
import { checkedRange, judgeVersion, readVersion } from './version.js';

const CHECKLISTS = { px4, ardupilot };
/** Long enough to see which streams already flow, and a heartbeat after our first MAVLink 2 frame. */
const FIRST_LOOK_S = 2;
const SEVERITIES: Finding['severity'][] = ['error', 'warning'];

interface Visit {
  config: Config;
  secret: Uint8Array | undefined;
  capacity: number | null;
  stop: AbortSignal;
  /** Filled in as far as the examination gets. */
  report: DoctorReport;
}

async function interview(conversation: Conversation, visit: Visit): Promise<void> {
  const { config, secret, capacity, stop, report } = visit;
  const { vehicle } = conversation;
  if (!vehicle) return;
  const { findings } = report;
  const [autopilot, checklist] = [AUTOPILOTS[vehicle.autopilot], CHECKLISTS[vehicle.autopilot]];
  const names = [...new Set([...autopilot.parameters, ...checklist.parameters])];
  const finishFirstLook = countTraffic(conversation);
  const [parameters, version] = await Promise.all([
    readParameters(conversation, names, checklist),
    readVersion(conversation),
    sleep(FIRST_LOOK_S),
  ]);
  report.parameters = parameters;
  const before = finishFirstLook();

  const { heartbeat } = conversation;
  if (!heartbeat) return;
  const { airframe, systemId } = vehicle;
  report.vehicle = {
    autopilot: vehicle.autopilot,
    airframe,
    system_id: systemId,
    signs: heartbeat.signed,
    version: version?.join('.') ?? null,
  };
  const answered = Object.keys(report.parameters).length > 0;
  const verified = config.signing.verify.includes('autopilot');
  const signing = judgeSigning({ heartbeat, secret, verified, answered });
  if (signing) findings.push(signing);
  if (!vehicle.multicopter && !config.monitor) {
    const message = `the airframe is ${airframe}, and only a multicopter can be guarded`;
    findings.push(error('not_a_multicopter', message, 'run with --monitor'));
  }
  if (!answered) {
    const cause = heartbeat.signed && signing ? 'give the guard the right signing key' : undefined;
    const fix =
      cause ??
      "join this TX to the autopilot's RX, turn its flow control off, and check any router's filters";
    findings.push(error('requests_unanswered', 'the autopilot is heard, but answers no request', fix));
    return;
  }
  if (heartbeat.version === 1) {
    const fix = 'set MAV_PROTO_VER to 2 on PX4, or SERIALn_PROTOCOL to 2 on ArduCopter';
    findings.push(
      (checklist.needsMavlink2 ? error : warning)('mavlink_1', 'the autopilot stays in MAVLink 1', fix),
    );
  }
  findings.push(...judgeVersion(autopilot, version));
  const unread = vehicle.multicopter ? unreadParameter(autopilot, parameters) : undefined;
  if (unread) {
    const message = `${unread} could not be read, and the guard assumes no value, so it would let no agent take off`;
    findings.push(
      error(
        'parameter_missing',
        message,
        `run the doctor again; if it stays, use ${checkedRange(autopilot)}`,
      ),
    );
  } else if (vehicle.multicopter && !autopilot.thrustModel(parameters)) {
    const message = 'the guard cannot tell what thrust keeps the height, so it would never be ready';
    findings.push(error('hover_thrust_unknown', message, `check ${checklist.thrustParameters}`));
  }
  findings.push(...checklist.judge(report.parameters, vehicle));

  const link = { bytesPerS: capacity ?? Infinity, isSigned: heartbeat.signed, cycleHz: config.cycle_hz };
  const plan = planStreams(autopilot, link);
  // There may be no radio, or it may be off.
  const streamsHz = new Map([...plan.streamsHz].filter(([id]) => id !== RADIO_ID));
  const { traffic, unrestored } = await tryStreams(conversation, streamsHz, checklist, before, stop);
  const [needed, cost] = [plan.bytesPerS, costOf(autopilot, plan)];
  if (cost !== undefined) findings.push(warning('slow_link', cost, checklist.moreRate));
  report.streams = streamRates(streamsHz, traffic);
  report.bytes_per_s = { needed, measured: Math.round(traffic.bytesPerS), capacity };
  findings.push(...judgeRates(report.streams, report.bytes_per_s, checklist.moreRate));
  if (unrestored.length > 0) {
    const message = `the autopilot did not confirm the earlier rate of ${unrestored.map(nameOf).join(', ')}`;
    findings.push(warning('rates_not_restored', message, 'reboot the autopilot if that matters'));
  }
}

/**
 * Finds what would keep the guard from working on this link. It sets no parameter, and commands only stream
 * rates, which it puts back even when it is stopped.
 *
 * @throws UsageError for a bad URL or key file. A link that will not open is a finding.
 */
export async function examine(
  url: string,
  config: Config,
  stop: AbortSignal,
  open = openLink,
): Promise<DoctorReport> {
  const endpoint = parseLinkUrl(url);
  const { key_file: keyFile } = config.signing;
  const secret = keyFile === undefined ? undefined : (await readSigningKey(keyFile)).secret;
  const { usable, capacity, findings } =
    endpoint.protocol === 'serial'
      ? await examinePort(endpoint)
      : { usable: true, capacity: null, findings: [] };
  const behindRouter = config.autopilot_baud && config.autopilot_baud / BITS_PER_BYTE;
  const report: DoctorReport = {
    ok: false,
    link: url,
    vehicle: null,
    findings,
    parameters: {},
    streams: [],
    bytes_per_s: null,
  };

  if (usable) {
    const reached = await reach(url, endpoint, { open, secret, systemId: config.vehicle_system_id }, stop);
    if (reached instanceof Conversation) {
      await interview(reached, { config, secret, capacity: behindRouter ?? capacity, stop, report }).finally(
        () => reached.close(),
      );
    } else {
      report.findings.push(reached);
    }
  }
  if (stop.aborted) {
    // What was measured in part would mislead.
    const unrestored = report.findings.filter(({ code }) => code === 'rates_not_restored');
    report.findings = [error('interrupted', 'the examination was cut short', 'run it again'), ...unrestored];
  }
  report.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return { ...report, ok: report.findings.every(({ severity }) => severity !== 'error') };
}
