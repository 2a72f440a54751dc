import { expect, it } from 'vitest';
import { to } from './field.js';
import { flight, IS_MATRIX, PATIENTLY, shows, textOf } from './seat.js';

const CUTS = {
  both: { uplink: true, downlink: true },
  downlink: { downlink: true },
  uplink: { uplink: true },
};

for (const way of IS_MATRIX ? Object.keys(CUTS) : ['both']) {
  flight(`a cut link (${way})`, 'desktop', {}, (seat) => {
    const isHeard = way === 'uplink';

    it('keeps the last observed mode, values, place and track, also through a reload', async () => {
      const { page, field, banner, region, onMap } = seat;
      await shows(banner, /Agent has control/);
      await field.propose(to(50));
      await expect.poll(() => field.vehicle.truth.positionNedM[0], PATIENTLY).toBeGreaterThan(5);
      await seat.look('goto');
      Object.assign(field.cut, CUTS[way]);
      const cutMs = performance.now();
      const headline = isHeard
        ? /Vehicle does not hear the guard/
        : /No word from the vehicle Last seen flying north.*in Guided mode/;
      await shows(banner, headline);
      await page.reload();
      await shows(banner, headline);
      const place = isHeard ? 'Position' : 'Search from';
      await shows(
        region('Vehicle'),
        new RegExp(
          `${isHeard ? '' : 'Not live: 0:\\d\\d ago '}Height (9|10).* m.*Guided ${place} 47\\.\\d{6}, 8\\.\\d{6}, [\\d.]+ m north of home`,
        ),
      );
      if (!isHeard) {
        const ageS = Number(/0:(\d\d) ago/.exec(await textOf(region('Vehicle')))[1]);
        expect(ageS).toBeLessThanOrEqual(Math.ceil((performance.now() - cutMs) / 1e3) + 1);
      }
      await expect.poll(() => onMap('path.track:not(.doubted)').getAttribute('d'), PATIENTLY).toMatch(/L/);
      expect([await onMap('.craft').count(), await onMap('.zone').count()]).toEqual([1, 1]);
      const outside = await page.evaluate(
        () =>
          performance.getEntriesByType('resource').filter(({ name }) => !name.startsWith(location.origin))
            .length,
      );
      expect(outside).toBe(0);
      await seat.look(`cut-${way}`);
    });

    it('ticks neither Land nor Kill, and claims no landing and no dead motors', async () => {
      const { page, field, banner, answers, button } = seat;
      await button('Land').click();
      await shows(answers, /Land sent/);
      if (isHeard) await shows(banner, /Landing not confirmed/);
      await button('Kill…').click();
      await button('Kill the motors').click();
      const unconfirmed = /Land not confirmed: it may have acted.*Kill not confirmed: it may have acted/;
      await shows(answers, unconfirmed);
      await page.reload();
      await shows(answers, unconfirmed);
      expect((await textOf(page.locator('header'))) + (await textOf(answers))).not.toMatch(
        /✓|killed|is landing/,
      );
      expect(field.vehicle.armed).toBe(way !== 'downlink');
      await seat.look(`cut-${way}-orders`);
    });
  });
}
