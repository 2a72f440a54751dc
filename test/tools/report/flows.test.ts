import { text as wholeText } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { csvOf } from '../../../src/tools/export/csv.js';
import { FlightSummary } from '../../../src/tools/report/summary.js';
import { Flows } from '../../../src/tools/report/flows.js';
import { html } from '../../../src/tools/report/page/html.js';
import { reportPage } from '../../../src/tools/report/page/page.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { governedFlight } from '../../verify/governed-flight.js';
import { recordOf } from './flights.js';

const { rig } = governedFlight();
const record = await recordOf(rig, { allTelemetry: true });
const markup = reportPage(await FlightSummary.read(record), await verifyLog(record), 'flight.mcap');
const text = markup.replace(/<style>.*<\/style>|<[^>]*>/gs, ' ').replace(/\s+/g, ' ');
const cards = text.split(/Flow flow-\d/);

it('counts the requests beside the verdict', () => {
  expect(text).toContain('Of 5 requests under a contract, the guard refused 2 and passed 3 to an operator');
  expect(markup).not.toMatch(/NaN|undefined|\[object/);
});

it.each([
  [
    1,
    /Done survey asked to fly to 2 m north of home, at a height of 10 m .*90% sure.*accepted it.*It was done.*from its goal/,
  ],
  [2, /Refused survey asked to fly to 50 m east.*crosses a prohibited zone/],
  [
    3,
    /to an operator. It goes beyond a limit.*safety-pilot approved it as asked.*checked again.*began to fly.*newer request/,
  ],
  [4, /90 m north.*safety-pilot changed it to: fly to 9 m north.*cut short. An operator stopped it/],
  [
    5,
    /not sure enough.*approved it as asked.*checked again at that moment, and refused it. Things had changed/,
  ],
])('tells flow %i from its request to its end', (number, story) => {
  expect(cards[number - 1]).toMatch(story);
});

it("lists the operators' orders", () => {
  expect(text).toMatch(
    /safety-pilot Stop, and lock.*Confirmed.*Let the agents fly again.*Stop the motors Confirmed/,
  );
});

it("keeps an agent's words as text, on the page and in a spreadsheet", async () => {
  expect(markup).toContain('&lt;b&gt;The mast&lt;/b&gt;');
  const table = await wholeText(csvOf(record));
  expect(table).toContain(`,"'=HYPERLINK(""x"") <b>`);
  expect(table).toContain('survey goto EXECUTING after OVERRIDE by safety-pilot (flow-3)');
  expect(table).toContain('stop by safety-pilot');
});

it("shows the line breaks in an agent's words as spaces", () => {
  expect(html`${'one\r\n\ttwo'}`.markup).toBe('one two');
});

it('lists an escalation that follows a flood of refusals', () => {
  const flows = new Flows();
  for (let index = 0; index < 500; index++) flows.addFlow(index, { dfid: `${index}`, state: 'REJECTED' });
  flows.addFlow(500, { dfid: 'late', state: 'ESCALATED', escalation: {} });
  expect([flows.stories.length, flows.stories.at(-1)[0].flow.dfid, flows.counts.flows]).toEqual([
    101,
    'late',
    501,
  ]);
});
