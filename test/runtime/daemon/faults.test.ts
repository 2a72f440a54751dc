import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { common } from 'node-mavlink';
import { expect } from 'vitest';
import { replayLog } from '../../../src/tools/replay/replay.js';
import { FrameWriter } from '../../../src/sim/protocol/codec.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { GPS_LOSS, position, velocity } from '../../kernel/rig.js';
import { eventually, HAS_SOCAT, serialEnd, tcpClient } from '../links/far-ends.js';
import { attitude, clientHeartbeat, commandLong, noise, SCRIPT, setpoint } from '../links/frames.js';
import { session, shared } from '../links/session.js';
import { readBack } from '../../record/flight.js';
import { baudguard } from './guard-process.js';
import { flyInRealTime, fromScript, guardFolder, guardIn, repeat, vehicleOnUdp } from './live-flight.js';

const HTTP = ['--http', '127.0.0.1:0'];
const NEXT_FILE = 'logs/flight-000003.mcap';
const GUARD_COMPONENT = 194;
const GET_MESSAGE_INTERVAL = 510;

const speedOf = ({ truth }) => Math.hypot(...truth.velocityNedMps);
const codesOf = (health) => health.problems.map(({ code }) => code);

session('a guard that is killed, restarted and stopped in flight', (step) => {
  const flight = shared(async () => ({ ...(await vehicleOnUdp()), folder: guardFolder() }));
  let guard: Awaited<ReturnType<typeof guardIn>>;

  step('loses at most a second of its record to kill -9', async () => {
    const { vehicle, url, folder } = await flight();
    guard = await guardIn(folder, url, HTTP);
    await guard.agent.send(fromScript(position(2000, 0, -30)));
    await eventually(() => expect(speedOf(vehicle)).toBeGreaterThan(3));
    const { cycle } = await eventually(async () => {
      const health = await guard.health();
      expect(health.recorder.queued_records).toBe(0);
      return health;
    });
    await guard.stop('SIGKILL');
    const { on, truncated } = await readBack(guard.logPath);
    expect(truncated).toBe(true);
    expect(on('/decisions').length).toBeGreaterThanOrEqual(cycle.total - cycle.hz);
  });

  step('stops the vehicle that it finds coasting, and lets the agent fly on', async () => {
    const { vehicle, url, folder } = await flight();
    guard = await guardIn(folder, url);
    await guard.logged('found_coasting');
    await eventually(() => expect(vehicle.mode).toBe('Brake'));
    repeat(100, () => guard.agent.send(fromScript(velocity(1))));
    await eventually(() => expect(vehicle.mode).toBe('Guided'));
  });

  step(
    'lands the vehicle before it exits on SIGTERM in a hold, and its record verifies and replays',
    async () => {
      const { vehicle, folder } = await flight();
      vehicle.inject(GPS_LOSS);
      await guard.logged('hold_started');
      expect([await guard.stop(), vehicle.mode]).toEqual([0, 'Land']);
      const path = join(folder, (await guard.logged('stopped')).log_path ?? '');
      expect((await verifyLog(path)).verdict).toBe('holds');
      expect((await replayLog(path)).verdict).toBe('same');
    },
  );

  step('is still latched after the next start, even one on a stalled disk', async () => {
    const { vehicle, url, folder } = await flight();
    vehicle.clearFaults();
    writeFileSync(join(folder, 'disk'), 'stalled');
    guard = await guardIn(folder, url);
    expect((await guard.logged('latched')).msg).toContain('still latched');
    await guard.tellsOperator('not recording, the disk is stalled');
    await guard.agent.send(fromScript(velocity(1)));
    expect((await guard.logged('refused')).msg).toContain('latched');
  });

  step('tells the operator when the disk turns read-only', async () => {
    writeFileSync(join((await flight()).folder, 'disk'), 'EROFS');
    await guard.tellsOperator('not recording, read-only file system');
  });
});

session('a guard under strain', (step) => {
  const flight = shared(async () => {
    const { vehicle, url } = await vehicleOnUdp();
    const folder = guardFolder({ max_log_dir_mb: 0.01 });
    mkdirSync(join(folder, 'logs'));
    copyFileSync('test/record/formats/version-2.mcap', join(folder, 'logs/flight-000001.mcap'));
    writeFileSync(join(folder, 'logs/flight-000002.mcap'), 'not ours');
    writeFileSync(join(folder, 'disk'), 'ENOSPC');
    return { vehicle, folder, guard: await guardIn(folder, url, HTTP) };
  });

  step('starts and guards though the disk is full, and says so in its status', async () => {
    const { vehicle, guard } = await flight();
    await guard.agent.send(fromScript(velocity(2)));
    await eventually(() => expect(speedOf(vehicle)).toBeGreaterThan(0.5));
    const { code, stdout } = await baudguard(['status', '--url', await guard.url()]);
    expect([code, stdout]).toEqual([1, expect.stringContaining('! not recording: no space left on device')]);
  });

  step('records again once there is room, in a file that marks the gap', async () => {
    const { guard, folder } = await flight();
    rmSync(join(folder, 'disk'));
    await guard.tellsOperator('recording again');
    const { on } = await readBack(join(folder, NEXT_FILE));
    expect(on('/log/gaps')).toMatchObject([{ cause: 'write_failed' }]);
  });

  step('deletes an old record to keep to its space limit, and no other file', async () => {
    const { guard, folder } = await flight();
    await guard.logged('record_deleted');
    const left = readdirSync(join(folder, 'logs'));
    expect(left).toEqual(['flight-000002.mcap', 'flight-000003.mcap']);
  });

  step('gives its health to status as JSON', async () => {
    const { guard } = await flight();
    const { code, stdout } = await baudguard(['status', '--json', '--url', new URL(await guard.url()).host]);
    const health = JSON.parse(stdout);
    expect(health).toMatchObject({ guard: { armed: true }, recorder: { gaps: 1 } });
    expect(health.links[0]).toMatchObject({ id: 'autopilot', state: 'receiving' });
    expect(code).toBe(health.ok ? 0 : 1);
  });

  step(
    'runs its cycles through a flood, a stuck client, a stuck log reader and a clock set back',
    async () => {
      const { guard } = await flight();
      const cycles = async () => (await guard.health()).cycle.total;
      (await tcpClient(guard.port('operator-1'))).socket.pause();
      guard.output.pause();
      // Each visitor is two lines, and together they fill the pipe to the reader.
      for (let visitors = 0; visitors < 300; visitors++) {
        const socket = connect(guard.port('agent-1'), '127.0.0.1').on('error', () => undefined);
        await once(socket.end().resume(), 'close');
      }
      guard.signal('SIGUSR2');
      const before = await cycles();
      // The vehicle is spared them: the gate refuses a shell.
      const shell = fromScript(Object.assign(new common.SerialControl(), { device: 10, count: 1 }));
      await guard.agent.send(Buffer.concat(Array(10_000).fill(shell)));
      await eventually(async () => {
        const { cycle, links, recorder } = await guard.health();
        expect(links[1]?.frames).toBeGreaterThan(10_000);
        expect([cycle.total > before + 10, recorder.gaps]).toEqual([true, 1]);
      });
      guard.output.resume();
    },
  );

  step('reports setpoints that go around it', async () => {
    const { vehicle, guard } = await flight();
    const writer = new FrameWriter({ systemId: 1, componentId: 200 });
    const stopSteering = repeat(100, () => vehicle.receive(writer.encode(velocity(0, 2))));
    await guard.tellsOperator('setpoints bypass the guard');
    stopSteering();
    expect(codesOf(await guard.health())).toContain('side_setpoints');
  });

  step('fails closed on a bug in its cycle: it stops the vehicle, records why, and exits 70', async () => {
    const { vehicle, guard, folder } = await flight();
    await guard.agent.send(fromScript(position(2000, 0, -30)));
    expect(await guard.stop('SIGALRM')).toBe(70);
    expect(['Brake', 'Land']).toContain(vehicle.mode);
    await guard.tellsOperator('internal error');
    const { on } = await readBack(join(folder, NEXT_FILE));
    expect(on('/notices').find(({ code }) => code === 'kernel_fault').message).toContain('a planted bug');
    const { memory } = JSON.parse(readFileSync(join(folder, 'state/flight-state.json'), 'utf8'));
    expect(memory.flight.latch).not.toBeNull();
    expect((await baudguard(['status', '--url', await guard.url()])).code).toBe(3);
  });
});

session('a guard on a 57600 baud line that loses 30% of its frames', (step) => {
  const flight = shared(async () => {
    const folder = guardFolder();
    const line = { end: await serialEnd(join(folder, 'tty')), taken: 0, count: 0, isOff: false };
    const survives = () => (line.count = (line.count * 1103515245 + 12345) % 2 ** 31) / 2 ** 31 > 0.3;
    const vehicle = flyInRealTime(
      (frame) => !line.isOff && survives() && void line.end.send(Buffer.from(frame)),
    );
    repeat(40, () => {
      for (const { buffer } of line.end.inbox.packets.slice(line.taken))
        if (survives()) vehicle.receive(buffer);
      line.taken = line.end.inbox.packets.length;
    });
    return { vehicle, folder, line, guard: await guardIn(folder, `${join(folder, 'tty')},57600`) };
  });

  step(
    'sends the hold ahead of the bulk that saturates it, and no setpoint of the agent after the hold',
    async () => {
      const { vehicle, line, guard } = await flight();
      let mark = 0;
      const bulk = () => commandLong(GET_MESSAGE_INTERVAL, ++mark, SCRIPT);
      const stopSending = repeat(50, () =>
        guard.agent.send(Buffer.concat([...Array.from({ length: 12 }, bulk), setpoint(mark, SCRIPT)])),
      );
      await guard.logged('link_frames_dropped', 'autopilot');
      const { packets } = line.end.inbox;
      // Over such a line the guard may be slow to get ready, and it passes bulk before it does.
      const saturatedAt = packets.length;
      const isSetpoint = ({ header }) =>
        header.msgid === common.SetPositionTargetLocalNed.MSG_ID && header.compid !== GUARD_COMPONENT;
      await eventually(() => expect(packets.slice(saturatedAt).some(isSetpoint)).toBe(true));
      const faultAt = packets.length;
      vehicle.inject(GPS_LOSS);
      const holdAt = await eventually(() => {
        const index = packets.findIndex(
          ({ header }, at) => at >= faultAt && header.msgid === common.SetAttitudeTarget.MSG_ID,
        );
        expect(packets.slice(index).length > 60 && index >= 0).toBe(true);
        return index;
      });
      stopSending();

      const marksIn = (part, type, field) =>
        part
          .filter(({ header }) => header.msgid === type.MSG_ID && header.compid !== GUARD_COMPONENT)
          .map(({ protocol, payload }) => protocol.data(payload, type)[field]);
      const lastSetpoint = marksIn(
        packets.slice(0, holdAt),
        common.SetPositionTargetLocalNed,
        'timeBootMs',
      ).at(-1);
      // Bulk that the agent sent before its last setpoint was still waiting when the hold left.
      expect(marksIn(packets.slice(holdAt), common.CommandLong, '_param1')[0]).toBeLessThan(lastSetpoint);
      expect(marksIn(packets.slice(holdAt), common.SetPositionTargetLocalNed, 'timeBootMs')).toEqual([]);
    },
    HAS_SOCAT,
  );

  step(
    'finds an autopilot that rebooted while it was unplugged, through noise and half a frame, and sends it nothing from before',
    async () => {
      const { vehicle, folder, line, guard } = await flight();
      await line.end.unplug();
      await guard.logged('link_down', 'autopilot');
      await guard.operator.send(setpoint(1, SCRIPT));
      await guard.logged('link_receiving', 'operator-1');
      vehicle.clearFaults();
      vehicle.reboot();
      line.isOff = true;
      Object.assign(line, { end: await serialEnd(join(folder, 'tty')), taken: 0 });
      await guard.logged('link_connected', 'autopilot', 2);
      await line.end.send(Buffer.concat([noise(4096), attitude(1).subarray(13)]));
      expect((await guard.logged('link_bytes_no_frames', 'autopilot')).msg).toContain('bytes, no frames');
      line.isOff = false;
      await guard.logged('ready', undefined, 2);
      await guard.agent.send(clientHeartbeat());
      await eventually(() => expect(line.end.inbox.from(SCRIPT)).toEqual([clientHeartbeat()]));
    },
    HAS_SOCAT,
  );
});
