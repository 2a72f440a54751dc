import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, expect, it, vi } from 'vitest';
import { setSuspension } from '../../../../src/service/ledger/registry.js';
import { PNG } from '../../tiles/tile-file.js';
import { to, zone } from './field.js';
import { flight, PATIENTLY, shows, textOf } from './seat.js';

const tilesAsked: string[] = [];
const tileServer = createServer(({ url }, response) => {
  tilesAsked.push(url);
  response.writeHead(200, { 'Content-Type': 'image/png' }).end(PNG);
});
await once(tileServer.listen(0, '127.0.0.1'), 'listening');
afterAll(() => tileServer.close().closeAllConnections());

const field = {
  vehicle: { airborne: 4.5 },
  contract: { prohibited_zones: [zone('school', 45, 0, 20)] },
  config: () => ({
    // A level hold coasts.
    hold: 'level',
    map: { tiles: `http://127.0.0.1:${(tileServer.address() as { port: number }).port}/{z}/{x}/{y}.png` },
  }),
};

flight('a flight with faults', 'phone', field, (seat) => {
  const isInView = async (part) => {
    const { y, height } = await part.boundingBox();
    return y >= 0 && y + height < seat.page.viewportSize().height;
  };

  it('draws on the tile server that the config names', async () => {
    await seat.onMap('img.leaflet-tile-loaded').first().waitFor();
    expect(tilesAsked[0]).toMatch(/^\/\d+\/\d+\/\d+\.png$/);
  });

  it('shows an advisory, with what to check, while the flight goes on', async () => {
    const { alerts, banner, field } = seat;
    field.vehicle.inject({ compassBiasGauss: [0, 0, 0.3] });
    await shows(alerts, /Advisory: the compass is disturbed\. Check for metal/);
    field.vehicle.clearFaults();
    await shows(banner, /Agent has control/);
    await seat.look('advisory');
  });

  it('says that the only agent is suspended, and hovering', async () => {
    const { banner, button, field } = seat;
    await button('Suspend…').click();
    await button('Suspend survey').click();
    await shows(banner, /Suspended, and hovering survey is suspended/);
    await seat.look('suspended');
    setSuspension(field.state.database, 'survey', null);
    await shows(banner, /Agent has control/);
  });

  it('gives a hold its cause, a countdown and its failing checks, and says when it coasts into a zone', async () => {
    const { page, banner, alerts, field, onMap } = seat;
    await field.propose(to(24, 4.5, { speed_mps: 5 }));
    await expect
      .poll(() => field.vehicle.truth.positionNedM[0], { ...PATIENTLY, interval: 20 })
      .toBeGreaterThan(15);
    field.vehicle.inject({ gps: { kind: 'loss' } });
    const mendS = field.vehicle.truth.timeS + 2;
    const mended = vi
      .waitUntil(() => field.vehicle.truth.timeS >= mendS, { ...PATIENTLY, interval: 20 })
      .then(() => field.vehicle.clearFaults());
    await shows(banner, /Guard is holding The GPS lost its signal\. Next: the guard lands in \d+ s/);
    await shows(alerts, /Checks that fail:.*GPS signal/);
    expect(await isInView(page.getByText('Checks that fail'))).toBe(true);
    await seat.look('hold');
    await mended;
    await shows(alerts, /The vehicle is inside the prohibited zone “school”/);
    expect(await onMap('.zone.broken').count()).toBe(1);
    expect(field.lines.map(({ code }) => code)).toContain('zone_entered');
    await shows(banner, /Inside a prohibited zone/);
    await seat.look('in-zone');
  });

  it('says that a Resume leaves it landing', async () => {
    const { banner, answers, button } = seat;
    await button('Land').click();
    await shows(answers, /✓ Land confirmed by telemetry/);
    await shows(banner, /Guard is landing An operator ordered a landing/);
    await button('Resume').click();
    await shows(banner, /Still landing/);
    await shows(answers, /still landing/);
    await seat.look('still-landing');
  });

  it('says where it landed without GPS, how sure that is, and which checks have no data', async () => {
    const { banner, field, region } = seat;
    field.vehicle.inject({ gps: { kind: 'loss' } });
    await shows(banner, /Landed, motors off Its position is not certain\. The GPS lost its signal/);
    await shows(
      region('Vehicle'),
      /Not sure where\. Search from 47\.\d+, 8\.\d+, \d+ m north of home\. It flew on for/,
    );
    const where = await textOf(region('Vehicle').locator('.whereabouts'));
    await shows(region('Checks'), /GPS position No data/);
    await seat.look('landed');
    expect(await textOf(region('Vehicle').locator('.whereabouts'))).toBe(where);
  });

  it('downloads the report of a flight that is still being recorded, headed by the zone', async () => {
    const { page, button } = seat;
    await button('Logs').click();
    await page.evaluate(() => {
      const { createObjectURL } = URL;
      URL.createObjectURL = (blob) => createObjectURL((window['saved'] = blob));
    });
    await button(/^Report of/).click();
    // It is made at a low priority, and so waits for every other test.
    const report = () => page.evaluate(() => window['saved']?.text());
    await expect
      .poll(report, { ...PATIENTLY, timeout: 100_000 })
      .toMatch(/<h1>The vehicle went inside the prohibited zone “school”.*still being recorded/s);
    expect(await report()).not.toContain('loss of power');
    await seat.look('logs');
  });

  it('tells a guard that was stopped on purpose from one that was lost', async () => {
    const { banner, answers, button, field } = seat;
    await button(/Live$/).click();
    field.network.drops = /./;
    await shows(banner, /No contact with the guard Last known: Landed/);
    await button('Resume').click();
    await shows(answers, /Resume not confirmed: it may have acted\. The guard did not answer/);
    await seat.look('no-contact');
    field.network.drops = undefined;
    await shows(banner, /^Landed/);
    await field.daemon.stop('The demo is over');
    await shows(banner, /The demo is over The vehicle was last seen landed/);
    await seat.look('over');
  });
});
