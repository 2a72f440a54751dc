// Flights in which a guard must tell what is so from what was asked for.
import { ARM, command, GPS_LOSS, position, velocity } from '../kernel/rig.js';

const LAND = [0, 0, 0, NaN, NaN, NaN, NaN];

/** The agent arms with the switch on a manual mode, the pilot takes off, and a sensor fails for a moment. */
export const TAKE_OFF_BY_STICK = {
  options: { radio: true },
  fly(rig) {
    rig.vehicle.setThrottleStick(0);
    rig.run(3.5).send('agent', ARM);
    rig.run(1).vehicle.setThrottleStick(1);
    rig.until(() => rig.heightM > 6).vehicle.setThrottleStick(0.5);
    rig.falseAlarm('compass', 0.6).run(2);
  },
};

/** The guard brakes, and the pilot switches to the same mode. */
export const SWITCH_TO_BRAKE = {
  options: { airborne: 30, radio: true },
  fly(rig) {
    rig.run(3).setpoint = velocity(2);
    rig.run(1).falseAlarm('compass', 0.6);
    rig.until(() => rig.mode === 'brake');
    rig.run(0.3).vehicle.pilotSelects('brake');
    rig.run(4);
  },
};

const losingGpsAfter = (askToLand) => ({
  options: { airborne: 30 },
  fly(rig) {
    rig.run(3).setpoint = position(300, 0, -30);
    askToLand(rig.run(1));
    rig.vehicle.inject(GPS_LOSS);
    rig.run(3);
  },
});

export const STRAY_LAND = losingGpsAfter((rig) => {
  rig.send('agent', command(21, LAND, { targetSystem: 2, targetComponent: 1 }));
});

export const LOST_LAND = losingGpsAfter((rig) => {
  rig.uplink.lossShare = 1;
  rig.send('agent', command(21, LAND));
  rig.uplink.lossShare = 0;
});
