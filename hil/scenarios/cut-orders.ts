// An operator's Land and Kill over a link that is cut, one way or both.
import { sleep, until } from '../flight/clock.js';
import type { Scenario } from '../flight/flight.js';
import { takeOffByProposal } from './governed.js';

/** Faster than any landing. */
const FALL_MPS = 3;

function ordersOverCut(way: 'uplink' | 'downlink' | 'both'): Scenario {
  return {
    name: `orders-cut-${way}`,
    http: true,
    async fly(flight) {
      const { check, tap, timeline, track } = flight;
      const desk = await takeOffByProposal(flight);
      tap.uplink.isCut = way !== 'downlink';
      tap.downlink.isCut = way !== 'uplink';
      const cut = track.now;
      timeline.note('harness', `the link is cut: ${way}`);
      await sleep(2);
      check.equal('Land', await desk.order({ command: 'land' }), 'not_confirmed');
      check.equal('Kill', await desk.order({ command: 'kill' }), 'not_confirmed');
      const { observed, intervention } = await desk.status();
      check.equal('what the status shows', observed?.activity ?? 'nothing', 'flying');
      check.equal('it is shown as live', observed?.live ?? false, way === 'uplink');
      check.equal('it is shown to follow the guard', intervention?.followed ?? false, false);
      check.atMost(
        'error of the height shown',
        Math.abs((observed?.vehicle.altitude_above_home_m ?? NaN) - cut.heightM),
        1.5,
        'm',
      );
      check.equal('the Kill acted', !track.now.armed, way === 'downlink');

      await sleep(1);
      tap.uplink.isCut = tap.downlink.isCut = false;
      await until('the motors to stop', 60, () => !track.now.armed);
      if (way !== 'downlink')
        check.atMost(
          'sink rate once the link is back',
          track.peak(({ climbMps }) => -climbMps, cut.timeS),
          FALL_MPS,
          'm/s',
        );
      await sleep(3);
      check.equal(
        'the status then shows it armed',
        (await desk.status()).observed?.vehicle.armed ?? true,
        false,
      );
    },
  };
}

export const CUT_ORDERS = (['uplink', 'downlink', 'both'] as const).map(ordersOverCut);
