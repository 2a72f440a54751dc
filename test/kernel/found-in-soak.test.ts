// Faults that the random flights found, each cut down to the moves that it needs.
import { expect, it } from 'vitest';
import { HOME } from '../../src/sim/physics/geodesy.js';
import { command, Rig } from './rig.js';

it('takes no pilot for the Hold that follows a take-off with nothing left to climb', () => {
  const rig = Rig.cruising('px4');
  rig.setpoint = undefined;
  rig.downlink.lossShare = 1;
  rig.send('agent', command(22, [0, 0, 0, NaN, NaN, NaN, HOME.altitudeMslM + 10]));
  rig.run(0.2).downlink.lossShare = 0;
  expect([rig.run(2).mode, rig.cycle.holder]).toEqual(['brake', 'agent']);
});
