// ArduCopter with signing required. The harness's side link is its first port, which takes unsigned frames.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { common } from 'node-mavlink';
import { nowS, until } from '../flight/clock.js';
import { Desk } from '../flight/desk.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { GUARD_PORTS } from '../flight/guard.js';
import { command } from '../mavlink/messages.js';
import { LOOPBACK } from '../mavlink/peer.js';
import { askDoctor, BYTES_PER_S_AT_57600, codesIn, measureTelemetry } from './doctor.js';
import { checkHoldKeepsAttitude } from './judgements.js';
import { untilHold, untilNotice } from './manoeuvres.js';
import { python } from './pymavlink.js';

const SCRIPT = fileURLToPath(new URL('signed_cruise.py', import.meta.url));
const KEY = Buffer.alloc(32, 0x5a);
/** In 2074, so that no computer's date is near it. */
const AUTOPILOT_TIMESTAMP = 188_000_000_000_000n;
const CONFIG = { autopilot_baud: 57_600, signing: { key_file: 'signing.key' } };
const WITH_KEY = {
  only: 'ardupilot',
  config: CONFIG,
  files: { 'signing.key': KEY.toString('hex') },
} as const;

async function requireSigning({ firmware, tap }: Flight): Promise<void> {
  const setup = { secretKey: [...KEY], initialTimestamp: AUTOPILOT_TIMESTAMP };
  firmware.sideLink.send(Object.assign(new common.SetupSigning(), setup));
  const latestTimestamp = () => tap.frames('guard').at(-1)?.packet.signature?.timestamp ?? 0;
  await until("the guard to learn the autopilot's time", 5, () => latestTimestamp() > AUTOPILOT_TIMESTAMP);
}

const signedProposal: Scenario = {
  ...WITH_KEY,
  name: 'signed-proposal',
  http: true,
  async fly(flight) {
    await requireSigning(flight);
    const desk = await Desk.open(flight.guard, { allowed_actions: ['takeoff'] });
    const { state } = await desk.fly({ type: 'takeoff', altitude_above_home_m: 4 });
    flight.check.equal('the flow', state, 'CLOSED');
    flight.check.atLeast('height', flight.track.now.heightM, 3, 'm');
  },
};

const signedHold: Scenario = {
  ...WITH_KEY,
  name: 'signed-hold',
  async fly(flight) {
    const { agent, check, directory, guard, tap, timeline, track } = flight;
    await requireSigning(flight);

    const heard: string[] = [];
    const script = spawn(python(), [
      '-u',
      SCRIPT,
      `udpout:${LOOPBACK}:${GUARD_PORTS.agent}`,
      KEY.toString('hex'),
    ]);
    for (const output of [script.stdout, script.stderr]) {
      createInterface(output).on('line', (line) => {
        heard.push(line);
        timeline.note('script', line);
      });
    }
    await until('the signing script to cruise', 45, () => track.now.speedMps > 3.5);
    check.atMost('signed telemetry, in bytes a second', await measureTelemetry(flight), BYTES_PER_S_AT_57600);

    const holdS = await untilHold(flight, flight.inject('gps_loss'));
    agent.link.send(command(common.MavCmd.NAV_LAND));
    await untilNotice(flight, 'latched', holdS);
    check.atLeast("length of the hold, despite an unsigned agent's Land", nowS() - holdS, 3, 's');
    checkHoldKeepsAttitude(flight, holdS, nowS());
    check.equal(
      'a failsafe came first',
      track.statuses(holdS).some(({ failsafe }) => failsafe),
      false,
    );
    check.none(
      'unsigned frames of the guard',
      tap.frames('guard', holdS).filter(({ packet }) => !packet.signature),
    );
    check.equal(
      "pymavlink accepted the guard's texts",
      heard.some((line) => line.startsWith('baudguard')),
      true,
    );
    script.kill();

    await guard.stop();
    const unsigned = codesIn(await askDoctor(flight));
    check.equal('the doctor without the key', unsigned, ['requests_unanswered', 'signing_key_missing']);
    const path = join(directory, 'doctor.yaml');
    writeFileSync(path, JSON.stringify(CONFIG));
    check.equal(
      'the doctor with the key finds no error',
      (await askDoctor(flight, '--config', path)).ok,
      true,
    );
  },
};

export const SIGNED_FLIGHTS = [signedHold, signedProposal];
