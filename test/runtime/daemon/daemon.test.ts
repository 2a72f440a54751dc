import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { common } from 'node-mavlink';
import { expect } from 'vitest';
import { Database } from '../../../src/service/ledger/database.js';
import { MemoryFile } from '../../../src/runtime/daemon/memory-file.js';
import { readPublicKey } from '../../../src/record/keys.js';
import { replayLog } from '../../../src/tools/replay/replay.js';
import { verifyLog } from '../../../src/verify/verify.js';
import {
  arrives,
  eventually,
  freeTcpPort,
  scratchFolder,
  tcpClient,
  tcpServer,
  udpEnd,
} from '../links/far-ends.js';
import {
  attitude,
  clientHeartbeat,
  commandLong,
  GROUND_STATION,
  noise,
  SCRIPT,
  setpoint,
  signed,
  TAKE_PICTURE,
  untrimmed,
  VEHICLE,
  vehicleHeartbeat,
} from '../links/frames.js';
import { session, shared } from '../links/session.js';
import { scanBack } from '../../record/flight.js';
import { startGuard } from './guard-process.js';

const REQUEST_MESSAGE = 512;
const UNKNOWN_COMMAND = 65_000;
const HAS_PROC = existsSync('/proc/self/status');

/** A guard with the given autopilot link, and an agent and an operator connected over TCP. */
async function guarding(autopilotUrl: string, flags: string[] = [], folder?: string, sabotaged = false) {
  const links = ['--autopilot', autopilotUrl, '--agent', 'tcpin://:0', '--operator', 'tcpin://:0'];
  const guard = await startGuard([...links, ...flags], folder, { sabotaged });
  const agent = await tcpClient(guard.port('agent-1'));
  const operator = await tcpClient(guard.port('operator-1'));
  await guard.logged('link_connected', 'agent-1');
  await guard.logged('link_connected', 'operator-1');
  return { guard, agent, operator };
}

async function guardingOverUdp(flags: string[] = [], folder?: string) {
  const ends = await guarding('udpin://:0', flags, folder);
  const autopilot = await udpEnd(ends.guard.port('autopilot'));
  await autopilot.send(vehicleHeartbeat());
  await arrives(vehicleHeartbeat(), ends.agent);
  return { ...ends, autopilot };
}

session('a guard over UDP', (step) => {
  const ends = shared(() => guardingOverUdp());

  step("stops an agent's setpoint while it is not ready, but never an operator's", async () => {
    const { autopilot, agent, operator } = await ends();
    await agent.send(Buffer.concat([setpoint(1, SCRIPT), clientHeartbeat()]));
    await operator.send(setpoint(1, GROUND_STATION));
    await arrives(setpoint(1, GROUND_STATION), autopilot);
    await eventually(() => expect(autopilot.inbox.from(SCRIPT)).toEqual([clientHeartbeat()]));
  });

  step("ignores a second sender on the autopilot's port", async () => {
    const { guard, autopilot, agent } = await ends();
    await autopilot.send(vehicleHeartbeat(1));
    await arrives(vehicleHeartbeat(1), agent);
    await (await udpEnd(guard.port('autopilot'))).send(attitude(666));
    await guard.logged('link_peer_ignored', 'autopilot');
    await autopilot.send(attitude(1));
    await eventually(() =>
      expect(agent.inbox.from(VEHICLE)).toEqual([vehicleHeartbeat(), vehicleHeartbeat(1), attitude(1)]),
    );
  });

  step('delivers all 100 heartbeats after a false start, cut at each of the first 319 offsets', async () => {
    const { guard, autopilot } = await ends();
    const agent = await tcpClient(guard.port('agent-1'));
    await guard.logged('link_peer_joined', 'agent-1');
    const heartbeats = Buffer.concat(Array.from({ length: 100 }, (_, index) => vehicleHeartbeat(index)));
    const falseStart = Buffer.from([0xfd, 0xff, 0]);
    const stream = Buffer.concat([falseStart, heartbeats]);
    let received = Buffer.alloc(0);
    let onData = () => {};
    agent.socket.removeAllListeners('data').on('data', (chunk) => {
      received = Buffer.concat([received, chunk]);
      onData();
    });
    // A datagram arrives as it was cut, which TCP doesn't promise. Past the longest frame, cuts only repeat.
    for (let cut = 1; cut < 320; cut++) {
      received = Buffer.alloc(0);
      const whole = new Promise<void>((done) => (onData = () => received.includes(heartbeats) && done()));
      await autopilot.send(stream.subarray(0, cut));
      await autopilot.send(stream.subarray(cut));
      await whole;
      expect(received.includes(falseStart), `cut at ${cut}`).toBe(false);
    }
    agent.socket.destroy();
    await guard.logged('link_peer_left', 'agent-1');
  });

  step('passes on an unknown frame whose checksum ends in FD, and the ATTITUDE after it', async () => {
    const { autopilot, agent } = await ends();
    const unknown = Buffer.from([0xfd, 2, 0, 0, 7, 1, 1, 0x60, 0xea, 0, 1, 2, 0x34, 0xfd]);
    await autopilot.send(Buffer.concat([unknown, attitude(5)]));
    await arrives(Buffer.concat([unknown, attitude(5)]), agent);
  });

  step('passes a trimmed, an untrimmed and a signed command byte for byte', async () => {
    const { autopilot, agent, operator } = await ends();
    for (const [end, sender] of [
      [agent, SCRIPT],
      [operator, GROUND_STATION],
    ] as const) {
      const trimmed = commandLong(REQUEST_MESSAGE, 148, sender);
      const forms = [trimmed, untrimmed(trimmed, common.CommandLong), signed(trimmed, common.CommandLong)];
      expect(forms.map(({ length }) => length)).toEqual([44, 45, 57]);
      await end.send(Buffer.concat(forms));
      for (const form of forms) await arrives(form, autopilot);
    }
  });

  step('follows a UDP autopilot that restarts on another port', async () => {
    const { guard, agent } = await ends();
    const restarted = await udpEnd(guard.port('autopilot'));
    await eventually(async () => {
      await restarted.send(vehicleHeartbeat(107));
      expect(agent.inbox.has(vehicleHeartbeat(107))).toBe(true);
    });
    await agent.send(clientHeartbeat());
    await arrives(clientHeartbeat(), restarted);
  });

  step(
    'counts 200 MB of garbage without keeping it, and then hears frames',
    async () => {
      const { guard, agent } = await ends();
      const peakMb = () =>
        Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${guard.pid}/status`, 'utf8'))?.[1]) / 1024;
      const beforeMb = peakMb();
      const [random, prompts] = [noise(1e6), Buffer.alloc(1e6, 'login: ')];
      for (let mb = 0; mb < 200; mb++) await agent.send(mb === 0 ? random : prompts);
      await agent.send(commandLong(UNKNOWN_COMMAND, 0, SCRIPT));
      await eventually(() =>
        expect(guard.lines.map(({ msg }) => msg).join()).toContain(`command ${UNKNOWN_COMMAND}`),
      );
      agent.socket.end();
      expect((await guard.logged('link_down', 'agent-1')).garbage_bytes).toBeGreaterThan(199.9e6);
      expect(peakMb() - beforeMb).toBeLessThan(150);
    },
    HAS_PROC,
  );

  step('exits 0 on SIGTERM, and leaves a whole log that verifies', async () => {
    const { guard } = await ends();
    expect(await guard.stop()).toBe(0);
    expect(await verifyLog(guard.logPath)).toMatchObject({
      verdict: 'holds',
      truncated: false,
      complete: true,
    });
  });
});

session('a monitor with many links', (step) => {
  const ends = shared(async () => {
    const [udpServer, tcpStation] = [await udpEnd(), await tcpServer()];
    const agents = ['--agent', 'survey=udp::0', '--agent', `udpout://:${udpServer.port}`];
    const flags = ['--monitor', ...agents, '--operator', `tcp://:${tcpStation.port}`];
    const { guard, agent, operator } = await guarding('udpin://:0', flags);
    await guard.logged('link_connected', 'operator-2');
    const surveyors = [await udpEnd(guard.port('survey')), await udpEnd(guard.port('survey'))];
    for (const end of surveyors) await end.send(clientHeartbeat());
    await guard.logged('link_peer_joined', 'survey');
    const autopilot = await udpEnd(guard.port('autopilot'));
    return { guard, autopilot, agent, clients: [agent, operator, udpServer, tcpStation, ...surveyors] };
  });

  for (const version of [1, 2] as const) {
    step(`joins several agents and operators to the autopilot in MAVLink ${version}`, async () => {
      const { autopilot, clients } = await ends();
      const heartbeat = vehicleHeartbeat(0, { ...VEHICLE, version });
      await autopilot.send(heartbeat);
      for (const [index, end] of clients.entries()) {
        await arrives(heartbeat, end);
        const request = commandLong(REQUEST_MESSAGE, 148, {
          systemId: 200 + index,
          componentId: 191,
          version,
        });
        await end.send(request);
        await arrives(request, autopilot);
      }
    });
  }

  step("passes an agent's setpoint, and exits 0 on SIGINT", async () => {
    const { guard, autopilot, agent } = await ends();
    await agent.send(setpoint(1, SCRIPT));
    await arrives(setpoint(1, SCRIPT), autopilot);
    expect(await guard.stop('SIGINT')).toBe(0);
    expect((await scanBack(guard.logPath)).truncated).toBe(false);
  });
});

session('a guard whose autopilot is away', (step) => {
  const ends = shared(async () => {
    const port = await freeTcpPort();
    return { port, ...(await guarding(`tcp:127.0.0.1:${port}`)) };
  });

  step(
    'idles while the autopilot is away, and says so once',
    async () => {
      const { guard } = await ends();
      const cpuS = () => {
        const [user, system] = readFileSync(`/proc/${guard.pid}/stat`, 'utf8')
          .split(') ')[1]!
          .split(' ')
          .slice(11);
        return (Number(user) + Number(system)) / 100;
      };
      const beforeS = cpuS();
      await sleep(2000);
      expect(cpuS() - beforeS).toBeLessThan(0.6);
      expect(guard.lines.filter(({ code }) => code === 'link_down')).toHaveLength(1);
    },
    HAS_PROC,
  );

  step('waits for a late autopilot, and follows it through ten restarts with nothing kept', async () => {
    const { port, guard, agent, operator } = await ends();
    expect((await guard.logged('link_down', 'autopilot')).msg).toContain('connection refused');
    await operator.send(setpoint(1, GROUND_STATION));
    await guard.logged('link_receiving', 'operator-1');

    for (let boot = 0; boot <= 10; boot++) {
      const autopilot = await tcpServer(port);
      await autopilot.connected();
      await autopilot.send(vehicleHeartbeat(boot));
      await arrives(vehicleHeartbeat(boot), agent);
      await operator.send(clientHeartbeat(boot, GROUND_STATION));
      await eventually(() =>
        expect(autopilot.inbox.from(GROUND_STATION)).toEqual([clientHeartbeat(boot, GROUND_STATION)]),
      );
      await autopilot.close();
    }
  });
});

session('a guard whose ledger is stalled as it restarts in flight', (step) => {
  const ends = shared(async () => {
    const folder = scratchFolder();
    Database.open(folder).close();
    writeFileSync(join(folder, 'ledger-stalled'), '');
    const lastRun = new MemoryFile(folder, (problem) => expect.fail(problem));
    const flight = {
      mode: 4,
      holder: 'agent',
      agent_has_flown: true,
      resume_mode: null,
      latch: null,
    } as const;
    lastRun.keep({ autopilot: 'ardupilot', system_id: 1, autopilot_boot_s: 60, killed: false, flight }, 0);
    await lastRun.close();
    const autopilot = await udpEnd();
    return {
      folder,
      autopilot,
      ...(await guarding(`udpout://:${autopilot.port}`, ['--state-dir', '.'], folder, true)),
    };
  });

  step(
    'starts all the same, and hears its operators, but refuses agents until it has the contracts',
    async () => {
      const { folder, autopilot, guard, agent, operator } = await ends();
      expect((await guard.logged('ledger_problem')).msg).toContain('agents are refused');
      await agent.send(commandLong(TAKE_PICTURE, 1, SCRIPT));
      expect((await guard.logged('refused')).msg).toContain('the ledger does not answer');
      await operator.send(setpoint(1, GROUND_STATION));
      await arrives(setpoint(1, GROUND_STATION), autopilot);

      rmSync(join(folder, 'ledger-stalled'));
      await guard.logged('no_contract');
      const picture = commandLong(TAKE_PICTURE, 2, SCRIPT);
      await agent.send(picture);
      await eventually(() => expect(autopilot.inbox.from(SCRIPT)).toEqual([picture]));
    },
  );

  step('takes the SIGHUP of a dropped SSH session for a stop, and closes its record', async () => {
    const { guard } = await ends();
    expect(await guard.stop('SIGHUP')).toBe(0);
    expect((await scanBack(guard.logPath)).truncated).toBe(false);
  });
});

session('the record', (step) => {
  step(
    'keeps a flight in one file, and starts the next after disarming; both are sealed and replay',
    async () => {
      const folder = scratchFolder();
      writeFileSync(join(folder, 'guard.yaml'), 'max_log_file_mb: 0.03');
      const { guard, autopilot, agent } = await guardingOverUdp(
        ['--config', 'guard.yaml', '--state-dir', 'state'],
        folder,
      );
      const files = () => readdirSync(dirname(guard.logPath)).filter((name) => name.endsWith('.mcap'));
      let stamp = 0;
      await eventually(async () => {
        await autopilot.send(vehicleHeartbeat(0, VEHICLE, true));
        await autopilot.send(Buffer.concat(Array.from({ length: 50 }, () => attitude(++stamp))));
        expect(statSync(guard.logPath).size).toBeGreaterThan(60_000);
      });
      expect(files()).toHaveLength(1);

      await autopilot.send(vehicleHeartbeat());
      await eventually(() => expect(files()).toHaveLength(2));
      await autopilot.send(vehicleHeartbeat(1));
      await arrives(vehicleHeartbeat(1), agent);
      expect(await guard.stop()).toBe(0);
      expect((await verifyLog(guard.logPath)).verdict).toBe('holds');

      const publicKey = await readPublicKey(join(folder, 'state', 'seal.pub'));
      let previous = null;
      for (const path of files().map((name) => join(dirname(guard.logPath), name))) {
        const { seal } = await scanBack(path, { publicKey });
        expect(seal).toMatchObject({ confirmed: true, closed: true, previous_seal: previous });
        previous = seal.last_seal;
        expect((await replayLog(path)).verdict).toBe('same');
      }
    },
  );
});
