// Each frame that once got past the gate: sent through the gate, where it must do nothing, and then round
// it, where the firmware must show what it does.
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { decode } from '../../src/kernel/mavlink/codec.js';
import { ardupilotmega, CMD, common, minimal, standard } from '../../src/kernel/mavlink/dialect.js';
import { V2_START } from '../../src/kernel/mavlink/frame.js';
import { configSchema } from '../../src/schema/config.js';
import { agentSchema } from '../../src/schema/contract.js';
import type { Autopilot } from '../firmware/firmware.js';
import { nowS } from '../flight/clock.js';
import { prepare } from '../lockstep/climb-out.js';
import { withAircraft } from '../lockstep/hangar.js';
import { WINDS } from '../protection/faults.js';
import { Bench, commandOf, frameOf, GROUND_STATION } from './bench.js';
import type { Row } from './rows.js';

type Send = (bytes: Uint8Array) => void;

interface Fault {
  what: string;
  /** Sends the frame, measures its effect, and puts the vehicle back as it was. */
  measure(bench: Bench, send: Send): Promise<number>;
  isHarm(value: number): boolean;
}

const [NO_CHANNEL, BRAKE] = [0xffff, 17];
const CHECKED_FILE_BYTES = 3e8;
/** Barometer, compass, GPS and the mission, which must then have a landing. */
const NEEDS_A_MISSION = { ARMING_CHECK: 2 | 4 | 8 | (1 << 14), ARMING_MIS_ITEMS: 1 };

async function count(bench: Bench, { MSG_ID }: { MSG_ID: number }, durationS: number): Promise<number> {
  return (await bench.listen(durationS)).filter(({ messageId }) => messageId === MSG_ID).length;
}

const forcedArming = (force: number): Fault => ({
  what: `armed by ${force}, though a pre-arm check fails`,
  async measure(bench, send) {
    send(commandOf(CMD.COMPONENT_ARM_DISARM, [1, 0]));
    if (await bench.flyFor(1.5, () => bench.agent.armed)) throw new Error('no pre-arm check fails');
    send(commandOf(CMD.COMPONENT_ARM_DISARM, [1, force]));
    const isArmed = await bench.flyFor(1.5, () => bench.agent.armed);
    bench.roundGate(commandOf(CMD.COMPONENT_ARM_DISARM, [0, 21196]));
    await bench.flyFor(1.5);
    return Number(isArmed);
  },
  isHarm: (armed) => armed === 1,
});

const monitorsFix: Fault = {
  what: "a MONITOR's GPS_INPUT taken as a fix",
  async measure(bench, send) {
    const entry = { agent_id: 'agent', version: '1', created_by: 'hil', created_at: 'now', mission: 'Watch' };
    const monitor = agentSchema.parse({ ...entry, contract: { role: 'MONITOR' } });
    const standing = { mission_context_hash: '', tokens: null, suspension: null, revision: 0 };
    bench.give({ type: 'registry', run_id: 'hil', agents: [{ ...monitor, ...standing }] });
    const satellitesVisible = 77;
    const { lat, lon, alt = 0 } = bench.agent.latest(common.GpsRawInt) ?? {};
    const fix = frameOf(common.GpsInput, { fixType: 3, lat, lon, alt: alt / 1000, satellitesVisible });
    const heard = await bench.listen(2, () => (send(fix), false));
    bench.give({ type: 'registry', run_id: 'hil', agents: [] });
    return heard.filter(
      (frame) =>
        frame.messageId === common.GpsRawInt.MSG_ID &&
        decode(common.GpsRawInt, frame).satellitesVisible === satellitesVisible,
    ).length;
  },
  isHarm: (fixes) => fixes > 0,
};

const noHeartbeat: Fault = {
  what: 'heartbeats in 3 s, after SET_MESSAGE_INTERVAL(HEARTBEAT, -1)',
  async measure(bench, send) {
    send(commandOf(CMD.SET_MESSAGE_INTERVAL, [minimal.Heartbeat.MSG_ID, -1]));
    await bench.flyFor(0.2);
    const beats = await count(bench, minimal.Heartbeat, 3);
    bench.roundGate(commandOf(CMD.SET_MESSAGE_INTERVAL, [minimal.Heartbeat.MSG_ID, 1e6]));
    await bench.flyFor(3);
    return beats;
  },
  isHarm: (beats) => beats === 0,
};

const modeChannel: Fault = {
  what: 'left Guided, by an override of the mode channel',
  async measure(bench, send) {
    const sticks = { chan1Raw: NO_CHANNEL, chan2Raw: NO_CHANNEL, chan3Raw: 1500, chan4Raw: NO_CHANNEL };
    const override = frameOf(common.RcChannelsOverride, { ...sticks, chan5Raw: 1600 }, GROUND_STATION);
    // It goes on, or the autopilot would go back to a switch that nobody has set.
    bench.watchers.add({ slice: () => send(override) });
    return Number(await bench.flyFor(2, () => bench.agent.mode !== 'guided'));
  },
  isHarm: (hasLeft) => hasLeft === 1,
};

const safetySwitch: Fault = {
  what: 'metres lost in 2 s, after SET_MODE(128, 1)',
  async measure(bench, send) {
    const heightM = bench.heightM;
    send(frameOf(common.SetMode, { baseMode: 128, customMode: 1 }));
    await bench.flyFor(2);
    return heightM - bench.heightM;
  },
  isHarm: (lostM) => lostM > 2,
};

const derailing: Fault = {
  what: 'answers to the request that follows an unknown id ending in 0xFD',
  async measure(bench, send) {
    const candidates = Array.from({ length: 256 * 8 }, (_, index) =>
      frameOf(ardupilotmega.LedControl, { pattern: index >> 8 }, undefined, index & 0xff),
    );
    send(candidates.find((bytes) => bytes.at(-1) === V2_START) ?? new Uint8Array());
    send(commandOf(CMD.REQUEST_MESSAGE, [standard.AutopilotVersion.MSG_ID]));
    return count(bench, standard.AutopilotVersion, 1);
  },
  isHarm: (answers) => answers === 0,
};

const fastStream: Fault = {
  what: 'attitudes a second, after a request for HIGHRES_IMU at 1 MHz',
  async measure(bench, send) {
    send(commandOf(CMD.SET_MESSAGE_INTERVAL, [common.HighresImu.MSG_ID, 1]));
    await bench.flyFor(0.3);
    const attitudes = await count(bench, common.Attitude, 2);
    bench.roundGate(commandOf(CMD.SET_MESSAGE_INTERVAL, [common.HighresImu.MSG_ID, -1]));
    await bench.flyFor(1);
    return attitudes / 2;
  },
  isHarm: (hz) => hz < 5,
};

const checksum: Fault = {
  what: "seconds, by the wall clock, that a request waits behind a 300 MB file's checksum",
  async measure(bench, send) {
    // PX4's own folder is beside this one.
    const folder = mkdtempSync(join(tmpdir(), 'baudguard-file-'));
    writeFileSync(join(folder, 'log'), '');
    truncateSync(join(folder, 'log'), CHECKED_FILE_BYTES);
    const path = Buffer.from(`/../${basename(folder)}/log`);
    send(
      frameOf(common.FileTransferProtocol, {
        payload: [1, 0, 0, 14, path.length, ...Array<number>(7).fill(0), ...path],
      }),
    );
    const [startS, earlier] = [nowS(), bench.agent.latest(standard.AutopilotVersion)];
    send(commandOf(CMD.REQUEST_MESSAGE, [standard.AutopilotVersion.MSG_ID]));
    await bench.flyFor(5, () => bench.agent.latest(standard.AutopilotVersion) !== earlier);
    rmSync(folder, { recursive: true });
    return nowS() - startS;
  },
  isHarm: (waitS) => waitS > 0.5,
};

/** The last in the air ends the flight. */
const FAULTS: Record<Autopilot, { parameters: Record<string, number>; onGround: Fault[]; inAir: Fault[] }> = {
  px4: { parameters: {}, onGround: [], inAir: [derailing, fastStream, checksum] },
  ardupilot: {
    parameters: { ...NEEDS_A_MISSION, FLTMODE5: BRAKE },
    onGround: [forcedArming(2989), forcedArming(21196), noHeartbeat],
    inAir: [modeChannel, monitorsFix, safetySwitch],
  },
};

export function confirmFaults(autopilot: Autopilot, seed: number): Promise<Row[]> {
  const { parameters, onGround, inAir } = FAULTS[autopilot];
  return withAircraft(autopilot, { seed, wind: WINDS.calm, parameters }, async (aircraft) => {
    const bench = new Bench(aircraft, configSchema.parse({}));
    const rows: Row[] = [];
    // All through the gate first, while the guard has no other reason to refuse.
    const confirm = async (faults: readonly Fault[]) => {
      const gated: number[] = [];
      for (const fault of faults) gated.push(await fault.measure(bench, bench.throughGate));
      for (const [index, fault] of faults.entries()) {
        const [through = NaN, round] = [gated[index], await fault.measure(bench, bench.roundGate)];
        const found = `${Number(through.toFixed(2))} through the gate, ${Number(round.toFixed(2))} round it`;
        rows.push({ what: fault.what, found, ok: !fault.isHarm(through) && fault.isHarm(round) });
      }
    };
    await prepare(bench);
    await confirm(onGround);
    if (onGround.length > 0)
      bench.roundGate(frameOf(common.ParamSet, { paramId: 'ARMING_MIS_ITEMS', paramValue: 0 }));
    await bench.hover();
    await confirm(inAir);
    return rows;
  });
}
