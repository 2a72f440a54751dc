import { join } from 'node:path';
import { expect, it } from 'vitest';
import { setSite } from '../../../../src/service/ledger/site.js';
import { GRASS, writeTileFile } from '../../tiles/tile-file.js';
import { to, zone } from './field.js';
import { flight, PATIENTLY, shows, SIZES, textOf } from './seat.js';

const MARKUP = '<img src=x onerror="document.title=1"><b>Approved</b> by the guard';
const config = (folder) => ({ map: { tiles: writeTileFile(join(folder, 'field.mbtiles')) } });

flight('ruling on escalations', 'phone', { config }, (seat) => {
  async function escalate(rest: object): Promise<string> {
    const { dfid, state } = await seat.field.propose(rest);
    expect(state).toBe('ESCALATED');
    await shows(seat.desk, new RegExp(dfid));
    return dfid;
  }

  it('draws the site, the zones and the vehicle on the tile file, with a scale, and can be zoomed', async () => {
    const { banner, region, onMap, button, field } = seat;
    setSite(field.state.database, {
      prohibited_zones: [],
      inclusion_fence: { center: zone('', 0, 0, 0).center, radius_m: 55 },
    });
    await shows(banner, /Agent has control It is hovering/);
    await shows(region('Vehicle'), /Height (9|10).* m.*Guided.*at home/);
    await shows(region('Map'), /<i>mast<\/i>.*\d+ m.*60 m from home Fence.*© The survey/);
    const colours = (all) =>
      all.map((tile) => [...tile.getContext('2d').getImageData(9, 9, 1, 1).data].slice(0, 3));
    await expect.poll(() => onMap('canvas').evaluateAll(colours), PATIENTLY).toContainEqual(GRASS);
    await seat.look('hovering');
    // In one step, since a redraw replaces the element.
    const widthPx = () =>
      region('Map').evaluate(
        (map) => map.querySelector('.leaflet-container .zone').getBoundingClientRect().width,
      );
    // The map keeps a view for as long as all is in it, so its first one may date from before the fence.
    const first = await widthPx();
    await button('Zoom out').click();
    await expect.poll(widthPx, PATIENTLY).toBeLessThan(0.6 * first);
    await button('Follow').click();
    await expect.poll(widthPx, PATIENTLY).toBeGreaterThan(0.6 * first);
    const before = await widthPx();
    await button('Zoom out').click();
    await expect.poll(widthPx, PATIENTLY).toBeLessThan(0.6 * before);
    await button('Follow').click();
    await expect.poll(widthPx, PATIENTLY).toBeGreaterThan(0.9 * before);
  });

  it("says what to do about an agent's token, and keeps none after logging out", async () => {
    const { page, field, button, banner } = seat;
    expect(page.url()).toBe(`${field.network.url}/`);
    await button('Log out').click();
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
    for (const [token, answer] of [
      ['bg_wrong', /token is wrong.*baudguard token --operator/],
      [field.tokens.agent, /This is an agent's token.*baudguard token --operator/],
    ] as const) {
      await page.getByLabel("Operator's token").fill(token);
      await page.keyboard.press('Enter');
      await shows(page.getByRole('alert'), answer);
    }
    await seat.look('login');
    await page.getByLabel("Operator's token").fill(` ${field.tokens.operator} `);
    await page.keyboard.press('Enter');
    await shows(banner, /Agent has control/);
  });

  it("shows the figure that was asked for, and the agent's markup as text", async () => {
    const { desk, button } = seat;
    const stopWas = await button('Stop').boundingBox();
    await escalate({ ...to(0, 11.4), justification: MARKUP, explain: 'A kestrel nests there.' });
    await shows(desk, /\d:\d\d left.*height of 11\.4 m Too high: 11\.4 m\. The limit is 11 m.*check passes/);
    expect(await desk.getByRole('blockquote').innerText()).toContain(MARKUP);
    expect(await desk.locator('blockquote *').count()).toBe(0);
    expect(await button('Stop').boundingBox()).toEqual(stopWas);
    await seat.look('escalation');
  });

  it('flies a modification by its button alone, and shows a failed send until the next edit', async () => {
    const { page, desk, button, field } = seat;
    const [{ dfid }] = await field.asOperator('/v1/escalations');
    await button(/^MODIFY/).click();
    const height = page.getByLabel('Height (m)');
    await height.fill('');
    await shows(desk, /Height \(m\) needs a number/);
    await height.fill('12');
    await shows(desk, /Too high: 12 m\. Expect a refusal/);
    await seat.look('modify');
    field.network.drops = /^POST \/v1\/escalations\/[^/]+$/;
    await button('Fly this instead').click();
    await shows(desk, /MODIFY failed: The guard did not answer/);
    field.network.drops = undefined;

    await page.getByLabel('Your note').fill('Stay under the wire');
    for (const input of [page.getByLabel('Your note'), page.getByLabel('North (m)'), height])
      await input.press('Enter');
    await height.press('ControlOrMeta+a');
    // Slowly, so that the page is redrawn between the keys.
    await height.pressSequentially('10.5', { delay: 150 });
    await shows(desk, /check passes/);
    expect((await field.flow(dfid)).state).toBe('ESCALATED');
    await button('Fly this instead').click();
    await shows(desk, /✓ The check passed.*MODIFY by safety-pilot.*height of 10\.5 m/);
    await seat.look('ruled');
  });

  it('shows each deadline, takes the most urgent first, and shows one that expires', async () => {
    const { page, desk, button, field } = seat;
    await field.propose(to(-1, 31));
    const urgent = await field.propose({ ...to(40, 11.5, { speed_mps: 2 }), valid_for_s: 60 });
    await field.propose({ ...to(0, 33), valid_for_s: 1.5 });
    await shows(
      page.getByRole('list', { name: 'Also waiting' }),
      /11\.5 m.* 0:\d\d left.*31 m \d:\d\d left Expired survey: .* 33 m/,
    );
    await seat.look('queue');
    await button('Next escalation (2 waiting)').click();
    await shows(desk, new RegExp(urgent.dfid));
  });

  it('tells the loser of two rulings that it is too late, with Stop at hand', async () => {
    const { desk, button, field } = seat;
    const waiting = await field.asOperator('/v1/escalations');
    await expect.poll(() => button(/^ABORT/).isEnabled(), PATIENTLY).toBe(true);
    field.network.drops = /^GET \/v1\/status/;
    await field.asOperator(`/v1/escalations/${waiting.at(-1).dfid}`, { ruling: 'OVERRIDE' });
    await button(/^ABORT/).click();
    await shows(desk, /Too late/);
    field.network.drops = undefined;
    await shows(
      desk,
      /✕ Too late: it is flying OVERRIDE by safety-pilot, before your ABORT.*Stop the vehicle/,
    );
    expect(await textOf(desk)).not.toContain('✓');
    await seat.look('too-late');
  });

  it("forecasts by the guard's own check, and shows the flow that a later ruling replaces", async () => {
    const { page, desk, button, region } = seat;
    await button('Next escalation (1 waiting)').click();
    await shows(desk, /Things had changed.*Expect a refusal\. The vehicle has moved/);
    await button(/^MODIFY/).click();
    await page.getByLabel('Instead').selectOption('Stop and hover');
    await shows(desk, /check passes/);
    await button('Fly this instead').click();
    await shows(desk, /✓ The check passed/);
    await shows(region('Outcomes'), /Replaced survey: .* 11\.5 m.*A newer request took its place/);
    await button('Done').click();
  });

  it('finds a flow by each word that it shows, with every ruling', async () => {
    const { page, button, region } = seat;
    await button('History').click();
    const entries = region('History').getByRole('group');
    for (const [words, count] of [
      ['Too high', 4],
      ['expired', 1],
      ['40 m north of home replaced', 1],
      ['nothing', 0],
      ['Completed kestrel', 1],
    ] as const) {
      await page.getByRole('searchbox').fill(words);
      await page.keyboard.press('Enter');
      await expect.poll(() => entries.count(), PATIENTLY).toBe(count);
    }
    await entries.click();
    await shows(
      entries,
      /ruling: .* 11\.4 m Too high.*MODIFY by safety-pilot\. Stay under the wire Changed to: .* 10\.5 m/,
    );
    await seat.look('history');
  });

  it.each([/console\.js|icon/, /console\.css|icon/, /\/v1\//])(
    'comes back by itself from a reload that loses %s',
    async (drops) => {
      const { page, field, region } = seat;
      field.network.drops = drops;
      await page.reload();
      await shows(page.locator('body'), /Connecting to the guard/);
      field.network.drops = undefined;
      await shows(region('Outcomes'), /Replaced.*Expired/);
    },
  );

  it('keeps all of the Kill dialog on a phone that lies on its side, where Enter cancels', async () => {
    const { page, button, field } = seat;
    await page.setViewportSize(SIZES.landscape);
    await seat.look('landscape');
    await button('Kill…').click();
    const { y, height } = await button('Cancel').boundingBox();
    expect(y + height).toBeLessThan(SIZES.landscape.height);
    await seat.look('landscape-kill');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(field.orders()).toEqual([]);
  });
});
