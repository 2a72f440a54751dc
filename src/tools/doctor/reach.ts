// From an unopened link to an autopilot's heartbeat, or to the reason why there is none.
import type { Endpoint, NetworkEndpoint, SerialEndpoint } from '../../runtime/links/url.js';
import { common } from '../../kernel/mavlink/dialect.js';
import { UsageError } from '../../schema/usage-error.js';
import { Conversation, type ConversationOptions, until } from './conversation.js';
import { error, type Finding } from './report.js';

const LISTEN_S = 5;
/** The commonest first. */
const BAUD_RATES = [57_600, 921_600, 115_200, 460_800, 230_400, 500_000, 1_500_000, 38_400];
/** Longer than the gap between two heartbeats. */
const TRY_BAUD_RATE_S = 1.3;
/** A checksum holds by chance once in 65,536 tries. */
const CONVINCING_FRAMES = 2;

const PORT_SETTINGS =
  'for TELEM2, MAV_1_CONFIG 102 and SER_TEL2_BAUD on PX4, or SERIAL2_PROTOCOL 2 and SERIAL2_BAUD on ArduCopter';

const speaksMavlink = ({ vehicle, checkedFrames }: Conversation) =>
  vehicle !== undefined || checkedFrames >= CONVINCING_FRAMES;

/** Only listens: at a wrong rate, whatever we sent would reach the autopilot as noise. */
async function findBaudRate(endpoint: SerialEndpoint, options: ConversationOptions, stop: AbortSignal) {
  for (const baudRate of BAUD_RATES.filter((rate) => rate !== endpoint.baudRate)) {
    if (stop.aborted) break;
    // Not every port can do every rate.
    const trial = await Conversation.open(`serial://${endpoint.path}:${baudRate}`, options).catch(
      () => undefined,
    );
    if (!trial) continue;
    const found = await until(TRY_BAUD_RATE_S, () => speaksMavlink(trial));
    await trial.close();
    if (found) return baudRate;
  }
  return undefined;
}

async function explainNoise(endpoint: Endpoint, options: ConversationOptions, stop: AbortSignal) {
  if (endpoint.protocol !== 'serial') {
    return error(
      'bytes_no_frames',
      'bytes arrive, but no MAVLink frames',
      'check the port: something else uses this one',
    );
  }
  const { path, baudRate } = endpoint;
  const found = await findBaudRate(endpoint, options, stop);
  return found === undefined
    ? error(
        'bytes_no_frames',
        `bytes arrive, but no MAVLink frames at ${baudRate} baud or at any other usual rate`,
        `check the ground wire, that no console uses the port, and that the autopilot's port speaks MAVLink: ${PORT_SETTINGS}`,
      )
    : error(
        'wrong_baud_rate',
        `bytes but no frames at ${baudRate} baud; the autopilot speaks at ${found}`,
        `use serial://${path}:${found}, or change the autopilot's rate`,
      );
}

function explainSilence(endpoint: Endpoint, { outage }: Conversation): Finding {
  const message = `no bytes arrived in ${LISTEN_S} s`;
  if (endpoint.protocol === 'serial') {
    const fix = `power the autopilot, join its TX to this RX and ground to ground, and turn its port on: ${PORT_SETTINGS}`;
    return error('no_bytes', message, fix);
  }
  if (endpoint.protocol === 'tcp' && !endpoint.listens && outage !== undefined) {
    return error('no_connection', outage.replace(/; trying again$/, ''), checkAddress(endpoint));
  }
  return error('no_bytes', message, checkAddress(endpoint));
}

function checkAddress({ listens, port }: NetworkEndpoint): string {
  return `start the autopilot or its router, and check that it ${listens ? 'sends to' : 'listens on'} port ${port} at this address`;
}

function explainStrangers({ otherSystems }: Conversation, wanted: number | undefined): Finding {
  return otherSystems.size > 0
    ? error(
        'no_autopilot',
        `no heartbeat from system ${String(wanted)}, only from ${[...otherSystems].join(', ')}`,
        'correct vehicle_system_id in the config',
      )
    : error(
        'no_autopilot',
        'MAVLink frames arrive, but no heartbeat of a PX4 or ArduPilot vehicle',
        'check that this link leads to the autopilot, and not to a ground station, a radio alone, or back to itself',
      );
}

/** The conversation is left open only if it has found the vehicle. */
export async function reach(
  url: string,
  endpoint: Endpoint,
  options: ConversationOptions,
  stop: AbortSignal,
): Promise<Conversation | Finding> {
  let conversation: Conversation;
  try {
    conversation = await Conversation.open(url, options);
  } catch (failure) {
    if (!(failure instanceof UsageError)) throw failure;
    return failure.message.includes('in use')
      ? error(
          'port_busy',
          failure.message,
          'stop the program that has it: for the guard itself, `sudo systemctl stop baudguard`',
        )
      : error('no_connection', failure.message, 'correct the address, or bring its network up');
  }

  const isOver = () => conversation.vehicle !== undefined || stop.aborted;
  for (let second = 0; second < LISTEN_S && !isOver(); second++) {
    // An autopilot on UDP speaks only once it is spoken to.
    if (endpoint.protocol !== 'serial') conversation.send(common.Ping, { seq: second });
    await until(1, isOver);
  }
  if (conversation.vehicle) return conversation;

  await conversation.close();
  if (speaksMavlink(conversation)) return explainStrangers(conversation, options.systemId);
  if (conversation.receivedBytes === 0) return explainSilence(endpoint, conversation);
  return explainNoise(endpoint, options, stop);
}
