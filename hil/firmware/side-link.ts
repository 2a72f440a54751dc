// The harness's own link to the autopilot, which does not go through the guard.
import { common, minimal, standard } from 'node-mavlink';
import type { Track } from '../flight/track.js';
import { command, type Address } from '../mavlink/messages.js';
import { bindUdp, LOOPBACK, Peer } from '../mavlink/peer.js';
import { HARNESS, type Mode } from './firmware.js';

export const SIDE_PORT = 18570;
/** FIRMWARE_VERSION_TYPE. */
const OFFICIAL_RELEASE = 255;

/** Listens for the autopilot, and keeps the track up to date with its heartbeats. */
export function openSideLink(vehicle: Address, track: Track, modeOf: (customMode: number) => Mode): Peer {
  const socket = bindUdp(SIDE_PORT);
  let autopilotPort: number | undefined;
  const link = new Peer(HARNESS, vehicle, (bytes) => {
    if (autopilotPort) socket.send(bytes, autopilotPort, LOOPBACK);
  });
  socket.on('message', (bytes, sender) => {
    autopilotPort = sender.port;
    link.receive(bytes);
  });
  link.on(minimal.Heartbeat, ({ customMode, baseMode, systemStatus }) => {
    track.addStatus({
      mode: modeOf(customMode),
      armed: (baseMode & minimal.MavModeFlag.SAFETY_ARMED) !== 0,
      failsafe: systemStatus === minimal.MavState.CRITICAL,
    });
  });
  return link;
}

export function passesArmingChecks(link: Peer): boolean {
  const health = link.latest(common.SysStatus)?.onboardControlSensorsHealth ?? 0;
  return (
    (health & common.MavSysStatusSensor.PREARM_CHECK) !== 0 && link.latest(common.HomePosition) !== undefined
  );
}

export async function readVersion(link: Peer): Promise<string> {
  const request = command(common.MavCmd.REQUEST_MESSAGE, [standard.AutopilotVersion.MSG_ID]);
  const version = (await link.ask(request, standard.AutopilotVersion))?.flightSwVersion;
  if (version === undefined) throw new Error('the autopilot did not report its version');
  const [major, minor, patch, type] = new Uint8Array(Uint32Array.of(version).buffer).reverse();
  return `${[major, minor, patch].join('.')}${type === OFFICIAL_RELEASE ? '' : '-dev'}`;
}
