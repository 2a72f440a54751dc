import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { Rig } from './rig.js';

/** As last asked of the autopilot. */
function imuHz(rig) {
  const isForImu = ({ command, _param1 }) => command === 511 && _param1 === common.ScaledImu.MSG_ID;
  return 1e6 / rig.heard('autopilot', common.CommandLong).findLast(isForImu)._param2;
}

/** The delay of telemetry grows as if behind a queue, and then is gone. */
function delayed(rig) {
  for (const delayS of [...Array(40).keys()].map((step) => step / 100)) rig.run(0.1).downlink.delayS = delayS;
  rig.run(2).downlink.delayS = 0;
  return rig.run(4);
}

describe('streams that were slowed', () => {
  it('come back once a passing delay is over, and stay slow if that fills the link again', () => {
    const rig = new Rig('px4', { airborne: 20 }).run(6);
    const fullHz = imuHz(rig);
    expect(imuHz(delayed(rig))).toBeLessThan(fullHz);
    const warnings = rig.notices('slow_link').length;
    expect([imuHz(rig.run(48)), rig.notices('slow_link').length]).toEqual([fullHz, warnings]);

    delayed(delayed(rig).run(22));
    expect(imuHz(rig.run(48))).toBeLessThan(fullHz);
    expect(rig.notices('hold_started')).toEqual([]);
  });

  it.each([7900, 8700])('never fill a link of %i B/s, however slowly its queue grows', (bytesPerS) => {
    const rig = new Rig('px4', { airborne: 20 });
    const send = rig.downlink.send.bind(rig.downlink);
    let freeS = 0;
    rig.downlink.send = (bytes, from) => {
      freeS = Math.max(freeS, rig.nowS) + bytes.length / bytesPerS;
      rig.downlink.delayS = 0.05 + freeS - rig.nowS;
      send(bytes, from);
    };
    expect(rig.run(90).notices('hold_started')).toEqual([]);
    expect(rig.downlink.delayS).toBeLessThan(0.2);
  });
});
