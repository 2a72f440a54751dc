import { expect, it } from 'vitest';
import { GPS_LOSS, KILL, Rig, velocity } from './rig.js';

it.each(['px4', 'ardupilot'])(
  'clears a frame early on %s only if it is then the first to be sent',
  (autopilot) => {
    const rig = Rig.cruising(autopilot);
    const { kernel } = rig.loop;
    const step = kernel.step.bind(kernel);
    let cleared = 0;
    kernel.step = (event) => {
      let calls = 0;
      const effects = step(event, () => calls++);
      const relayed = effects.filter(({ type, own }) => type === 'send' && !own);
      if (calls > 0) {
        expect([calls, relayed]).toEqual([1, [effects[0]]]);
        expect(effects[0]).toMatchObject({ link: 'autopilot', bytes: event.bytes });
      }
      cleared += calls;
      return effects;
    };
    const clearedIn = (seconds: number) => {
      cleared = 0;
      rig.run(seconds);
      return cleared;
    };

    expect(clearedIn(1)).toBe(10);
    rig.vehicle.inject(GPS_LOSS);
    rig.run(2.5);
    expect(clearedIn(0.3)).toBe(0);
    rig.vehicle.clearFaults();
    rig.setpoint = velocity(1);
    rig.run(8);
    rig.send('operator', KILL);
    expect(clearedIn(0.3)).toBe(0);
  },
);
