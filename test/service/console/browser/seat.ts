// An operator at the built console. `npm test` has one browser and size, and `npm run test:browsers` all.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, firefox, type Locator } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openField } from './field.js';

export const IS_MATRIX = process.env.MODE === 'matrix';
export const PATIENTLY = { timeout: 30_000, interval: 100 };
export const SIZES = {
  phone: { width: 390, height: 750 },
  desktop: { width: 1440, height: 860 },
  landscape: { width: 667, height: 320 },
};

const CHROMIUM = process.env.BAUDGUARD_CHROMIUM ?? '/usr/bin/chromium';
const FIREFOX = process.env.BAUDGUARD_FIREFOX ?? '/usr/bin/firefox-esr';
const BROWSERS = {
  chromium: () => chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu'] }),
  // This channel drives an unpatched Firefox, by WebDriver BiDi. Playwright 1.66 sends a command that 153 lacks.
  firefox: () => firefox.launch({ executablePath: FIREFOX, channel: 'moz-firefox' }),
};

const BLOCKED = /Content.Security|settings blocked/;
/** The hash of a style that Playwright puts in the page for a picture. */
const SCREENSHOT_STYLE = createHash('sha256').update('body {}').digest('base64');

/** Backticks, routes, schema paths and keys. */
const FOR_PROGRAMS = /`|\/v1\/|openapi|\b[a-z]+_[a-z_]+\b|undefined|NaN/;

export const textOf = async (part: Locator) => (await part.innerText()).replace(/\s+/g, ' ');
export const shows = (part: Locator, pattern: RegExp) =>
  expect.poll(() => textOf(part), PATIENTLY).toMatch(pattern);

async function sit(browserName: string, size: string, options: Parameters<typeof openField>[0]) {
  const browser = await BROWSERS[browserName]();
  const page = await browser.newPage({ viewport: SIZES[size] });
  const complaints: string[] = [];
  page.setDefaultTimeout(PATIENTLY.timeout);
  const complain = (text: string) => text.includes(SCREENSHOT_STYLE) || complaints.push(text);
  page.on('pageerror', (error) => complain(error.message));
  page.on('console', (line) => BLOCKED.test(line.text()) && complain(line.text()));
  const field = await openField(options);
  await page.goto(`${field.network.url}/#token=${field.tokens.operator}`);
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  return {
    ...{ browser, page, field, size, complaints, region },
    button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
    banner: page.getByRole('status', { name: 'Who has the vehicle' }),
    alerts: page.getByRole('log'),
    answers: page.locator('.answers'),
    desk: region('Escalation'),
    onMap: (selector: string) => region('Map').locator('.leaflet-container').locator(selector),

    /** Checks what holds in every state. With BAUDGUARD_SHOTS set to a folder, it also leaves a picture there. */
    async look(state: string) {
      expect(await textOf(page.locator('body'))).not.toMatch(FOR_PROGRAMS);
      const clipped = await page
        .locator('html, main, .banner, .banner p, .vitals dd, .answer')
        .evaluateAll((all) =>
          all
            .filter(
              (each) =>
                each.scrollWidth > each.clientWidth + 1 ||
                (each.tagName !== 'MAIN' && each.scrollHeight > each.clientHeight + 2),
            )
            .map((each) => each.outerHTML.slice(0, 80)),
        );
      expect(clipped).toEqual([]);
      const { BAUDGUARD_SHOTS: folder } = process.env;
      if (folder) await page.screenshot({ path: join(folder, `${browserName}-${size}-${state}.png`) });
    },
  };
}

export type Seat = Awaited<ReturnType<typeof sit>>;

/** The tests of `story` are one flight, in order. `usualSize` is the one that `npm test` has. */
export function flight(
  title: string,
  usualSize: string,
  options: Parameters<typeof openField>[0],
  story: (seat: Seat) => void,
) {
  const matrix = Object.keys(BROWSERS).flatMap((name) => ['phone', 'desktop'].map((size) => [name, size]));
  describe.skipIf(!IS_MATRIX && !existsSync(CHROMIUM)).each(IS_MATRIX ? matrix : [['chromium', usualSize]])(
    `${title}, in %s on a %s`,
    (browserName, size) => {
      const seat = {} as Seat;
      beforeAll(async () => void Object.assign(seat, await sit(browserName, size, options)));
      afterAll(async () => {
        await seat.browser?.close();
        await seat.field?.close();
      });
      story(seat);
      it('threw nothing, and kept to its content security policy', () => expect(seat.complaints).toEqual([]));
    },
  );
}
