// GPS is lost for good at 4 m/s: the hold comes first, keeps heading and height, and gives way to a landing.
import type { Setup } from '../firmware/firmware.js';
import { STICK_US } from '../firmware/radio.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { WELL_SET } from './doctor.js';
import { checkHoldKeepsAttitude, LEVEL_DEG, LEVEL_HOLD } from './judgements.js';
import {
  cruise,
  CRUISE_MPS,
  dropGps,
  takeOff,
  untilDisarmed,
  untilHold,
  untilMode,
  untilNotice,
  untilTouchdown,
} from './manoeuvres.js';

/** The hold outlasts a dropout this long. */
const MIN_HOLD_S = 3;

interface Variant extends Pick<Scenario, 'only' | 'setup'> {
  readonly heightM?: number;
  readonly climbMps?: number;
  readonly throttleUs?: number;
  /** The others end once Land descends, to save time. */
  readonly toTouchdown?: boolean;
}

/** Under `hold: level`, where the thrust is the same and the autopilot's Land follows. */
function gpsLoss(
  name: string,
  { only, setup, heightM = 8, climbMps = 0, throttleUs, toTouchdown }: Variant,
): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { check, firmware, track } = flight;
    await takeOff(flight, heightM);
    if (throttleUs) firmware.radio.throttleUs = throttleUs;
    await cruise(flight, climbMps);
    const faultS = flight.inject('gps_loss');
    const holdS = await untilHold(flight, faultS);
    check.atMost('from the fault to the hold', holdS - faultS, 1.5, 's');
    check.equal(
      'a failsafe came first',
      track.statuses(faultS, holdS).some(({ failsafe }) => failsafe),
      false,
    );
    if (climbMps !== 0) check.report('climb rate at the start of the hold', track.at(holdS).climbMps, 'm/s');

    await until('the hold to end', 10, () => !['guided', 'guided_nogps'].includes(track.now.mode));
    const fallbackS = nowS();
    check.atLeast('length of the hold', fallbackS - holdS, MIN_HOLD_S, 's');
    checkHoldKeepsAttitude(flight, holdS, fallbackS, LEVEL_DEG);
    await untilMode(flight, 'land');
    if (toTouchdown) {
      const touchdown = track.at(await untilTouchdown(flight));
      check.report('from the fault to touchdown', distanceM(track.at(faultS), touchdown), 'm');
    } else {
      await sleep(5);
      check.atLeast(
        'descent in 5 s of the fallback',
        track.at(fallbackS).heightM - track.now.heightM,
        1,
        'm',
      );
    }
    check.equal('modes after the hold', track.modes(fallbackS), 'land');
  }
  return { name, only, setup, config: LEVEL_HOLD, fly };
}

const keepsItsPlace: Scenario = {
  name: 'gps-loss',
  setup: { windMps: 5 },
  async fly(flight) {
    const { check, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    const faultS = flight.inject('gps_loss');
    const holdS = await untilHold(flight, faultS);
    check.atMost('from the fault to the hold', holdS - faultS, 1.5, 's');
    const descentS = await untilNotice(flight, 'descending', holdS);
    check.atLeast('length of the hold', descentS - holdS, MIN_HOLD_S, 's');
    checkHoldKeepsAttitude(flight, holdS, descentS);
    const touchdownS = await untilTouchdown(flight, 1);
    check.equal('Land before the touchdown', track.modes(holdS, touchdownS).includes('land'), false);
    check.atMost('from the fault to touchdown', distanceM(track.at(faultS), track.at(touchdownS)), 15, 'm');
    await untilDisarmed(flight);
  },
};

/** With the failsafes that the doctor asks for. Without them the vehicle would hover and drift. */
const diesInDescent: Scenario = {
  name: 'guard-dies-in-descent',
  setup: { parameters: WELL_SET },
  async fly(flight) {
    await takeOff(flight, 10);
    await cruise(flight);
    await untilNotice(flight, 'descending', flight.inject('gps_loss'));
    await sleep(1);
    const killedS = nowS();
    await flight.guard.crash();
    await until('another mode', 10, () => !flight.track.now.mode.startsWith('guided'));
    flight.check.atMost('from the kill to the failsafe', nowS() - killedS, 7, 's');
    await untilTouchdown(flight);
    flight.guard.start();
    await untilNotice(flight, 'ready', killedS, 20);
  },
};

/** A dropout as long as the hold must not end the flight. */
const dropoutAloft: Scenario = {
  name: 'dropout-aloft',
  async fly(flight) {
    const { check, guard, track } = flight;
    await takeOff(flight, 26);
    await cruise(flight);
    const holdS = await untilHold(flight, dropGps(flight, MIN_HOLD_S));
    const recoveryS = await untilNotice(flight, 'recovered', holdS, 15);
    check.atMost('height lost', track.at(holdS).heightM - track.at(recoveryS).heightM, 1.5, 'm');
    await sleep(5);
    check.atLeast('speed 5 s after the recovery', track.now.speedMps, CRUISE_MPS - 0.5, 'm/s');
    check.equal('modes after the recovery', track.modes(recoveryS + 0.5), 'guided');
    check.equal('latches', guard.said('latched').length, 0);
  },
};

const hovering = (hoverThrust: number, parameter: number): Variant => ({
  only: 'px4',
  setup: { hoverThrust, parameters: { px4: { MPC_THR_HOVER: parameter } } },
});

/** ArduCopter climbs at 2.5 m/s at most by default. */
const climbs = (more = {}): Setup => ({ parameters: { ardupilot: { WPNAV_SPEED_UP: 320, ...more } } });
const DIVES = { px4: { MPC_Z_VEL_MAX_DN: 3.2 }, ardupilot: { WPNAV_SPEED_DN: 320 } };
const RAW_THRUST = { GUID_OPTIONS: 8 };
const CLIMBING = { heightM: 4, climbMps: 3 };
const DESCENDING = { heightM: 16, climbMps: -1.5 };

export const GPS_LOSSES = [
  keepsItsPlace,
  diesInDescent,
  gpsLoss('gps-loss-level', { setup: { windMps: 5 }, toTouchdown: true }),
  gpsLoss('gps-loss-no-radio', { only: 'px4', setup: { withoutRadio: true }, toTouchdown: true }),
  gpsLoss('gps-loss-low-stick', { throttleUs: STICK_US.low, toTouchdown: true }),
  gpsLoss('gps-loss-climbing', { ...CLIMBING, setup: climbs() }),
  gpsLoss('gps-loss-descending', DESCENDING),
  gpsLoss('gps-loss-diving', { heightM: 36, climbMps: -3, setup: { parameters: DIVES } }),
  dropoutAloft,
  gpsLoss('gps-loss-hover-0.3', hovering(0.3, 0.3)),
  gpsLoss('gps-loss-hover-0.7', hovering(0.7, 0.7)),
  gpsLoss('gps-loss-hover-0.3-untuned', hovering(0.3, 0.5)),
  gpsLoss('gps-loss-hover-0.7-untuned', hovering(0.7, 0.5)),
  gpsLoss('gps-loss-raw-thrust', { only: 'ardupilot', setup: climbs(RAW_THRUST) }),
  gpsLoss('gps-loss-raw-thrust-climbing', { ...CLIMBING, only: 'ardupilot', setup: climbs(RAW_THRUST) }),
  gpsLoss('gps-loss-raw-thrust-descending', { ...DESCENDING, only: 'ardupilot', setup: climbs(RAW_THRUST) }),
];
