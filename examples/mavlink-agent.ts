// A plain MAVLink script, which knows nothing of the guard. It flies east, slowly and then too fast.
// The vehicle must be hovering in Guided or Offboard.
// Usage: npx tsx examples/mavlink-agent.ts [UDP_PORT]
import { createSocket } from 'node:dgram';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  common,
  type MavLinkPacket,
  MavLinkPacketParser,
  MavLinkPacketSplitter,
  MavLinkProtocolV2,
} from 'node-mavlink';

const PERIOD_MS = 100;
/** The type mask that ignores all but the velocity. */
const VELOCITY_ONLY = 0xdc7;

const port = Number(process.argv[2] ?? 14540);
const socket = createSocket('udp4');
const protocol = new MavLinkProtocolV2(1, 191);
let sequence = 0;

const splitter = new MavLinkPacketSplitter();
socket.on('message', (bytes) => splitter.write(bytes));
splitter.pipe(new MavLinkPacketParser()).on('data', (packet: MavLinkPacket) => {
  if (packet.header.msgid !== common.StatusText.MSG_ID) return;
  console.log(`Heard: ${packet.protocol.data(packet.payload, common.StatusText).text}`);
});

async function flyEast(speedMps: number, durationMs: number): Promise<void> {
  console.log(`East at ${speedMps} m/s`);
  const setpoint = Object.assign(new common.SetPositionTargetLocalNed(), {
    targetSystem: 1,
    targetComponent: 1,
    coordinateFrame: common.MavFrame.LOCAL_NED,
    typeMask: VELOCITY_ONLY,
    vy: speedMps,
  });
  for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += PERIOD_MS) {
    socket.send(protocol.serialize(setpoint, sequence++ % 256), port, '127.0.0.1');
    await sleep(PERIOD_MS);
  }
}

await flyEast(1, 2000);
await flyEast(20, 1000);
await flyEast(0, 500);
socket.close();
