// A job on a site. It takes too long for `npm test`.
import { expect, it } from 'vitest';
import { setSite } from '../../../../src/service/ledger/site.js';
import { SURVEY_ERRANDS, SURVEY_SETTING } from '../../../../src/tools/demo/survey-job.js';
import { flight, IS_MATRIX, PATIENTLY, shows } from './seat.js';

const [, orbit, , survey] = SURVEY_ERRANDS;
const field = {
  vehicle: { airborne: 8 },
  contract: { ...SURVEY_SETTING.entry.contract, prohibited_zones: [] },
};

if (!IS_MATRIX) it.skip('a job on a site');
else
  flight('a job on a site', 'desktop', field, (seat) => {
    const isDrawn = (selector) =>
      expect.poll(() => seat.onMap(selector).getAttribute('d'), PATIENTLY).toMatch(/L/);

    it('draws the site, the planned path with its progress, the photos and the way home', async () => {
      const { field, region, banner } = seat;
      setSite(field.state.database, SURVEY_SETTING.site);
      await shows(region('Map'), /mast barn paddock.*Fence/);
      const { dfid } = await field.propose(orbit);
      await shows(banner, /Circle 12 m north and 16 m west of home at a radius of 9 m/);
      await shows(
        region('Vehicle'),
        /Way home It takes 0:\d\d, and needs \d+ % .*Point \d+ of \d+ .* to go · 3 photos/,
      );
      for (const layer of ['path.behind', 'path.photos', 'path.planned-photos', 'path.way-home'])
        await isDrawn(layer);
      await seat.look('job-orbit');
      expect((await field.flow(dfid, '?wait_s=30')).state).toBe('CLOSED');
    });

    it('lets an operator bring a survey under the limit, and keeps its field', async () => {
      const { page, field, desk, button } = seat;
      const { dfid } = await field.propose({
        action: { ...survey.action, altitude_above_home_m: 26 },
        justification: 'From 26 m the whole north field fits in four lines.',
        confidence: 0.9,
      });
      await shows(desk, /Survey a field at a height of 26 m, in lines 8 m apart.*Too high.*check passes/);
      await expect.poll(() => button(/^OVERRIDE/).isEnabled(), PATIENTLY).toBe(true);
      await seat.look('job-escalation');
      await button(/^MODIFY/).click();
      // In Firefox, Playwright adds to the number that is there.
      await page.getByLabel('Height (m)').clear();
      await page.getByLabel('Height (m)').fill('9');
      await shows(desk, /check passes/);
      await seat.look('job-modify');
      await button('Fly this instead').click();
      await button('Done').click();
      expect((await field.flow(dfid)).action).toMatchObject({
        altitude_above_home_m: 9,
        polygon: { length: 4 },
        photo_every_m: 8,
      });
    });

    it('says that the battery is low, and that the guard sends it home', async () => {
      const { field, banner, alerts, desk } = seat;
      field.vehicle.battery.percent = 28;
      await shows(alerts, /The battery is low\. It is at 2\d %\. The agent's minimum is 30 %/);
      await shows(banner, /Low battery: sent home/);
      await shows(desk, /Battery too low.*Earlier: MODIFY by safety-pilot.*26 m.*Expect a refusal/);
      await seat.look('job-battery');
    });
  });
