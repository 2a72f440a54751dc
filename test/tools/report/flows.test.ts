import { text as wholeText } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { csvOf } from '../../../src/tools/export/csv.js';
import { FlightSummary } from '../../../src/tools/report/summary.js';
import { Flows } from '../../../src/tools/report/flows.js';
import { flowSummary } from '../../../src/tools/report/page/flow-section.js';
import { html } from '../../../src/tools/report/page/html.js';
import { reportPage } from '../../../src/tools/report/page/page.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { goto, GovernedRig } from '../../kernel/flows/governed.js';
import { governedFlight } from '../../verify/governed-flight.js';
import { recordOf } from './flights.js';

const { rig } = governedFlight();
const record = await recordOf(rig, { allTelemetry: true });
const markup = reportPage(await FlightSummary.read(record), await verifyLog(record), 'flight.mcap');
const text = markup.replace(/<style>.*<\/style>|<[^>]*>/gs, ' ').replace(/\s+/g, ' ');
const cards = text.split(/Flow flow-\d/);

it('counts the requests beside the verdict', () => {
  expect(text).toContain(
    'Of 5 requests under a contract: 1 completed, 1 replaced by a newer one, 1 ended before the vehicle moved, 2 refused by the guard. An operator was asked about 3: 2 approved as asked, 1 changed.',
  );
  expect(markup).not.toMatch(/NaN|undefined|\[object/);
});

it.each([
  [
    1,
    /Completed survey asked to fly to 2 m north of home, at a height of 10 m .*90% sure.*accepted it.*It was completed.*from its goal/,
  ],
  [2, /Refused survey asked to fly to 50 m east.*crosses a prohibited zone/],
  [3, /to an operator. Too high.*safety-pilot approved “fly to.*checked again.*accepted it.*newer request/],
  [4, /safety-pilot changed “fly to 90 m north.* to “fly to 9 m north.*It ended. An operator stopped it/],
  [5, /not sure enough.*approved “.*checked again at that moment, and refused it. Things had changed/],
])('tells flow %i from its request to its end', (number, story) => {
  expect(cards[number - 1]).toMatch(story);
});

it('counts a flow once however often it is overridden, and calls none cut short that never flew', async () => {
  const deaf = new GovernedRig('ardupilot');
  const [twice, unflown] = [30, 31].map((heightM) => deaf.propose(goto(0, 0, heightM)));
  deaf.rule(unflown, 'ABORT');
  deaf.uplink.lossShare = 1;
  deaf.rule(twice, 'OVERRIDE');
  deaf.rule(deaf.finish(twice), 'OVERRIDE');
  deaf.run(0.5).order('stop');
  const { flows } = await FlightSummary.read(await recordOf(deaf));
  expect(flowSummary(flows)).toBe(
    'Of 2 requests under a contract: 1 ended before the vehicle moved, 1 turned down by an operator. An operator was asked about 2: 1 approved as asked, 1 turned down.',
  );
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
  for (let index = 0; index < 500; index++)
    flows.addFlow(index, { dfid: `${index}`, state: 'REJECTED', reasons: [] });
  flows.addFlow(500, { dfid: 'late', state: 'ESCALATED', escalation: {} });
  expect([flows.stories.length, flows.stories.at(-1)[0].flow.dfid, flows.counts.flows]).toEqual([
    101,
    'late',
    501,
  ]);
});
