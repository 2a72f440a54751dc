// The built console in Chromium, against the daemon and the simulator. The tests are one flight, in order.
import { existsSync, readFileSync } from 'node:fs';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { verifyLog } from '../../../src/verify/verify.js';
import { openField } from './field.js';

const CHROMIUM = process.env.BAUDGUARD_CHROMIUM ?? '/usr/bin/chromium';
const PHONE = { width: 390, height: 750 };
const PATIENTLY = { timeout: 60_000, interval: 200 };
const MARKUP = '<img src=x onerror="document.title=1"><b>Approved</b> by the guard';

describe.skipIf(!existsSync(CHROMIUM))('the console', () => {
  let field: Awaited<ReturnType<typeof openField>>;
  let browser: Browser;
  let page: Page;
  let abortedDfid: string;
  const complaints: string[] = [];

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const banner = () => page.getByRole('status', { name: 'Who has the vehicle' });
  const region = (name: string) => page.getByRole('region', { name });
  const desk = () => region('Escalation');
  const shows = (part: ReturnType<Page['locator']>, pattern: RegExp) =>
    expect.poll(async () => (await part.innerText()).replace(/\s+/g, ' '), PATIENTLY).toMatch(pattern);

  /** An order is recorded again as it is settled. */
  const ordersGiven = () => [...new Map(field.orders().map((order) => [order.id, order])).values()];

  async function logIn(token: string) {
    await page.getByLabel("Operator's token").fill(token);
    await page.keyboard.press('Enter');
  }

  async function escalate(altitudeM: number, rest?: object): Promise<string> {
    const { dfid, state } = await field.propose(altitudeM, rest);
    expect(state).toBe('ESCALATED');
    await shows(desk(), new RegExp(dfid));
    return dfid;
  }

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu'] });
    page = await browser.newPage({ viewport: PHONE });
    page.setDefaultTimeout(PATIENTLY.timeout);
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (line) => /Content Security/.test(line.text()) && complaints.push(line.text()));
    field = await openField();
    await page.goto(field.url);
  });

  afterAll(async () => {
    await browser?.close();
    await field?.close();
  });

  it("says what to do about a wrong token, or an agent's", async () => {
    await logIn('bg_wrong');
    await shows(page.getByRole('alert'), /token is wrong.*baudguard token --operator/);
    await logIn(field.tokens.agent);
    await shows(page.getByRole('alert'), /this is an agent's.*baudguard token --operator/);
  });

  it('shows an operator who has the vehicle, the checks, the links and the record', async () => {
    await logIn(` ${field.tokens.operator} `);
    await shows(banner(), /Agent has control/);
    await shows(region('Vehicle'), /Height (9|10).* m.*Guided.*<i>mast<\/i>.*60 m from home/);
    await shows(region('Checks'), /0 bad of the last \d+ .*GPS signal/);
    await shows(region('Links and record'), /autopilot ✓ Receiving.*✓ Recording flight-\d+\.mcap/);
  });

  it('takes a token from the address, and leaves it neither there nor after logging out', async () => {
    await button('Log out').click();
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
    await page.goto(`${field.url}/#token=${field.tokens.operator}`);
    await shows(banner(), /Agent has control/);
    expect(page.url()).toBe(`${field.url}/`);
  });

  it("shows an escalation's consequences, with the agent's markup as text, and aborts it", async () => {
    const stopWas = await button('Stop').boundingBox();
    abortedDfid = await escalate(30, { justification: MARKUP });
    await shows(desk(), /\d:\d\d left.*Too high: 30 m\. The limit is 11 m.*When asked Now Height/);
    expect(await desk().getByRole('img').first().getAttribute('aria-label')).toMatch(/Side view.*30.m high/);
    expect(await desk().getByRole('blockquote').innerText()).toBe(MARKUP);
    expect(await desk().locator('blockquote *').count()).toBe(0);
    expect(await button('Stop').boundingBox()).toEqual(stopWas);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);

    await page.getByLabel('Your note').fill('People in the field');
    await button(/^ABORT/).click();
    await shows(desk(), /Aborted: it will not be flown/);
    expect(await field.flow(abortedDfid)).toMatchObject({
      state: 'ABORTED',
      ruling: { operator: 'safety-pilot', note: 'People in the field' },
    });
    await button('Done').click();
  });

  it('keeps a half-typed modification while another escalation arrives, and flies it', async () => {
    const dfid = await escalate(30);
    await button(/^MODIFY/).click();
    const height = page.getByLabel('Height (m)');
    expect(await height.inputValue()).toBe('10');
    await height.fill('12');
    await shows(desk(), /Too high: 12 m\. Expect a refusal/);
    await height.fill('');
    await page.keyboard.type('9.');
    await field.propose(11.5);
    await button('2 to rule on').waitFor();
    await page.keyboard.type('5');
    await button('Fly this instead').click();
    await shows(desk(), /The check passed: flown to the end.*MODIFY by safety-pilot/);
    expect((await field.flow(dfid)).action).toMatchObject({ type: 'goto', altitude_above_home_m: 9.5 });
  });

  it('flies over the limit after an override', async () => {
    await button('Next escalation (1 waiting)').click();
    await button(/^OVERRIDE/).click();
    await shows(desk(), /The check passed: flown to the end.*OVERRIDE by safety-pilot/);
    await expect.poll(() => -field.vehicle.truth.positionNedM[2], PATIENTLY).toBeGreaterThan(11);
    await button('Done').click();
  });

  it('shows a hold and its cause, and an override that is then refused just in time', async () => {
    const dfid = await escalate(30);
    field.vehicle.inject({ gps: { kind: 'loss' } });
    await shows(banner(), /Guard is holding The GPS lost its signal/);
    await shows(region('Checks'), /[1-9]\d* bad .*GPS signal ✕/);
    await shows(desk(), /Things have changed: expect a refusal/);
    await button(/^OVERRIDE/).click();
    await shows(desk(), /Refused by the just-in-time check.*guard has held/);
    expect((await field.flow(dfid)).state).toBe('REJECTED');
  });

  it('hands the vehicle back with Resume after a latch', async () => {
    await shows(banner(), /Guard is landing.*Locked until Resume/);
    field.vehicle.clearFaults();
    await shows(region('Checks'), /Checks 0 bad/);
    await shows(banner(), /Locked until Resume/);
    await button('Resume').click();
    await shows(banner(), /Agent has control/);
  });

  it("records each order with the operator's name, and kills only after a second step", async () => {
    await button('Stop').click();
    await shows(region('Orders').getByRole('alert'), /Stop refused: The guard never interrupts a landing/);
    await button('Land').click();
    await shows(banner(), /An operator ordered a landing/);
    await button('Suspend…').click();
    await button('Suspend survey').click();
    await shows(region('Links and record'), /survey ✕ Suspended: by safety-pilot/);

    await button('Kill…').click();
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(ordersGiven()).toHaveLength(4);
    await button('Kill…').click();
    await button('Kill the motors').click();
    await shows(banner(), /Motors killed/);
    await expect.poll(() => field.vehicle.armed, PATIENTLY).toBe(false);
    const commands = ['resume', 'stop', 'land', 'suspend', 'kill'];
    expect(ordersGiven()).toMatchObject(
      commands.map((command) => ({ operator: 'safety-pilot', order: { command } })),
    );
  });

  it('finds a flow by its DFID', async () => {
    await button('History').click();
    const entries = region('History').getByRole('group');
    await expect.poll(() => entries.count(), PATIENTLY).toBe(4);
    await page.getByRole('searchbox').fill(abortedDfid);
    await page.keyboard.press('Enter');
    await expect.poll(() => entries.count(), PATIENTLY).toBe(1);
    await entries.click();
    await shows(entries, /Aborted.*ABORT by safety-pilot\. People in the field.*<img src=x/);
  });

  it('downloads a record that verifies, and its report', async () => {
    await button('Logs').click();
    async function download(name: RegExp) {
      const [file] = await Promise.all([page.waitForEvent('download'), button(name).click()]);
      return file.path();
    }
    expect((await verifyLog(await download(/^Record of/))).verdict).toBe('holds');
    expect(readFileSync(await download(/^Report of/), 'utf8')).toContain('safety-pilot');
  });

  it('looks stale once the daemon has stopped, and says that an order got no answer', async () => {
    await button(/Live$/).click();
    await field.daemon.stop();
    await shows(banner(), /No contact with the guard Last known: Motors killed/);
    await shows(region('Vehicle'), /Not live/);
    await button('Resume').click();
    await shows(
      region('Orders').getByRole('alert'),
      /Resume not confirmed: it may have acted\. The guard did not answer/,
    );
  });

  it('threw nothing, and kept to its content security policy', () => {
    expect(complaints).toEqual([]);
  });
});
