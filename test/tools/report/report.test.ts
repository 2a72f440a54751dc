import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';
import { exportLog } from '../../../src/tools/export/export.js';
import { reportOnLog } from '../../../src/tools/report/report.js';
import { FlightSummary } from '../../../src/tools/report/summary.js';
import { Flows } from '../../../src/tools/report/flows.js';
import { flowSummary } from '../../../src/tools/report/page/flow-section.js';
import { reportPage } from '../../../src/tools/report/page/page.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { goto, GovernedRig, registered } from '../../kernel/flows/governed.js';
import { GPS_LOSS, Rig } from '../../kernel/rig.js';
import { baudguard, cut, damaged, editing, eventfulFlight, newFolder, recordOf } from './flights.js';

const CORPUS = process.env.BAUDGUARD_CORPUS;

let rig;
let record: string;

beforeAll(async () => {
  rig = eventfulFlight();
  record = await recordOf(rig);
});

async function pageOf(path: string, name = 'flight.mcap') {
  const markup = reportPage(await FlightSummary.read(path), await verifyLog(path), name);
  expect(markup).not.toMatch(/NaN|undefined|Infinity|\[object/);
  const text = markup
    .replace(/<style>.*<\/style>|<[^>]*>/gs, (tag) => (tag.startsWith('<style>') ? '' : ' '))
    .replaceAll('&#39;', "'")
    .replace(/\s+/g, ' ');
  const answers = [...text.matchAll(/\? (Yes|No|Cannot tell) /g)].map(([, answer]) => answer);
  return { markup, text, answers, headline: /<h1>(.*?)<\/h1>/s.exec(markup)[1] };
}

const noticeTimesS = (code) =>
  rig.records.filter((each) => each.message.code === code).map((each) => each.timeNs / 1e9);

describe('the story', () => {
  it('lists each advisory, with what to check', async () => {
    const { text } = await pageOf(await recordOf(Rig.cruising('px4').falseAlarm('compass', 2, 1.5).run(2)));
    expect(text).toMatch(/Advisories .* The compass is disturbed\. Check for metal or power wires/);
  });

  it('draws the site and the photos, and tells of a battery that sent the vehicle home', async () => {
    const job = new GovernedRig('ardupilot', { min_battery_percent: 30 });
    job.setSite({
      inclusion_fence: { polygon: job.box(-20, -20, 30, 20) },
      prohibited_zones: [job.zone(10, 0, 1)],
    });
    job.propose({ ...goto(10), type: 'orbit', radius_m: 6, photo_every_m: 3 });
    job.run(3).vehicle.battery.percent = 29;
    job.until(() => job.notices('battery_return').length > 0).run(1);
    const { markup, text } = await pageOf(await recordOf(job, { allTelemetry: true }));
    expect(markup).toMatch(/class="fence".*class="zone".*class="photos" d="(M\d+ \d+h0){2}/s);
    expect(text).toMatch(
      /battery was low, and the guard sent the vehicle home.*what the way home needed, up to \d+ %/,
    );
    expect(text).toMatch(/asked to circle 10 m north.*The camera reported \d+ photos.*had a low battery/);
    expect(text).not.toMatch(/\b[a-z]+_[a-z]+\b/);
  });

  it('follows control from the agent to the guard and back, and then to the pilot', async () => {
    const { control, startS } = await FlightSummary.read(record);
    const spans = control.spans.filter((span) => span.startS > 1);
    expect(spans.map(({ controller }) => controller)).toEqual(['guard', 'agent', 'guard', 'pilot']);
    const [first, second] = noticeTimesS('hold_started');
    const changesS = [first, ...noticeTimesS('recovered'), second, ...noticeTimesS('takeover')];
    expect(spans.map((span) => span.startS + startS)).toEqual(
      changesS.map((timeS) => expect.closeTo(timeS, 0.5)),
    );
  });

  it('gives each intervention its cause, its steps and its end', async () => {
    const { text } = await pageOf(record);
    expect(text).toMatch(
      /rejected its compass readings From .*commanded a hold.*to brake.*free to fly again/,
    );
    expect(text).toMatch(/GPS lost its signal From .*locked the agent out.*to land.*The pilot took control/);
  });

  it('counts every refused frame once, inside an intervention or not', async () => {
    const { interventions, otherRefusals } = await FlightSummary.read(record);
    const totals = [...interventions.listed.map(({ refusals }) => refusals.total), otherRefusals.total];
    const refused = rig.messages('/mavlink/frames').filter(({ verdict }) => verdict === 'refused');
    expect(totals.reduce((sum, total) => sum + total)).toBe(refused.length);
    expect((await pageOf(record)).text).toMatch(
      /at other times.*Restart the autopilot.*only with the motors off/,
    );
  });

  it('draws the same track from the local position when there is no GPS', async () => {
    const edit = (records) => records.filter(({ topic }) => topic !== '/vehicle/location');
    const [outdoor, indoor] = [
      await FlightSummary.read(record),
      await FlightSummary.read(await recordOf(rig, { edit })),
    ];
    expect([outdoor.ground.isOnGlobe, indoor.ground.isOnGlobe]).toEqual([true, false]);
    const northAt = ({ ground: { track } }, atS) => track.points.find(({ timeS }) => timeS >= atS).northM;
    expect(northAt(outdoor, 8)).toBeGreaterThan(10);
    expect(Math.abs(northAt(indoor, 8) - northAt(outdoor, 8))).toBeLessThan(2.5);
  });
});

describe('the verdicts', () => {
  it('say yes four times for a sound record, and that its signer is unconfirmed', async () => {
    const { headline, answers, text } = await pageOf(record);
    expect([headline, answers]).toEqual(['The safety rules held', ['Yes', 'Yes', 'Yes', 'Yes']]);
    expect(text).toContain('unconfirmed');
  });

  it('tell a cut from tampering', async () => {
    expect((await pageOf(await cut(record, 0.7))).answers).toEqual(['Yes', 'No', 'Yes', 'Yes']);
    const { headline, answers, text } = await pageOf(await damaged(record, 0.5));
    expect([headline, answers]).toEqual([
      expect.stringContaining('cannot be trusted'),
      ['Cannot tell', 'No', 'No', 'Yes'],
    ]);
    expect(text).toContain('Not recorded');
  });

  it('name the rule that a faulty guard broke, and when', async () => {
    const edit = editing('/actuations', (each) => ({ ...each, reason: 'full_thrust' }));
    const { headline, answers, text } = await pageOf(await recordOf(rig, { edit }));
    expect([headline, answers[0]]).toEqual(['A safety rule was violated', 'No']);
    expect(text).toMatch(/violations of the rule BAUD-v1.*? At \d+\.\d s/);
  });

  it('never say that a guard which only watched did anything', async () => {
    const watched = Rig.cruising('ardupilot', { config: { monitor: true } })
      .falseAlarm('compass', 0.5)
      .run(3);
    const analysis = join(newFolder(), 'analysis.mcap');
    await analyzeFile(await recordOf(watched, { allTelemetry: true }), { out: analysis });
    for (const path of [await recordOf(watched), analysis]) {
      const { headline, answers, text } = await pageOf(path);
      expect([headline, answers[3]]).toEqual([expect.not.stringContaining('held'), 'No']);
      expect(text).toContain('would have stepped in');
      expect(text).not.toMatch(/guard (stepped|commanded|asked|locked)|Refused:/);
    }
  });

  it('name and draw a zone that a hold coasted into, though the rules held', async () => {
    const coasted = new GovernedRig('ardupilot', undefined, { config: { hold: 'level' } });
    coasted.register(registered('survey', { prohibited_zones: [coasted.zone(45, 0, 20)] }, { version: '2' }));
    coasted.propose(goto(24, 0, 10, { speed_mps: 5 }));
    coasted.until(() => coasted.vehicle.truth.positionNedM[0] > 15).vehicle.inject(GPS_LOSS);
    coasted.run(2).vehicle.clearFaults();
    const { headline, markup, text, answers } = await pageOf(
      await recordOf(coasted.run(3), { allTelemetry: true }),
    );
    expect([headline, answers[0]]).toEqual(['The vehicle went inside the prohibited zone “mast”', 'Yes']);
    expect(markup).toMatch(/class="verdict unsure".*class="zone crossed"/s);
    expect(text).toMatch(/by up to [\d.]+ m.*Battery \d+ % to \d+ %/);
    expect(text).not.toMatch(/`|\b[a-z]+_[a-z]+\b|W outcomes/);
  });

  it('claim nothing of a vehicle that was no longer heard', async () => {
    const lost = new GovernedRig('ardupilot');
    lost.downlink.lossShare = lost.uplink.lossShare = 1;
    lost.run(1.5).order('kill');
    const { headline, text } = await pageOf(await recordOf(lost.run(4), { allTelemetry: true }));
    expect(headline).toContain('contact with the vehicle was lost');
    expect(text).toMatch(
      /last heard at [34]\.\d s, in the air, 10 m up\. .* at 47\..*1 order .* not confirmed/,
    );
    expect(text).not.toMatch(/guard stopped the motors|motors (stopped|are off)/);
  });

  it('are headed by motors that stopped in flight', async () => {
    const killed = new GovernedRig('ardupilot');
    killed.order('land');
    killed.run(2).order('kill');
    const { headline, markup } = await pageOf(await recordOf(killed.run(4), { allTelemetry: true }));
    expect(headline).toMatch(/^The motors stopped in flight, [\d.]+\sm up$/);
    expect(markup).not.toContain('class="verdict yes"');
  });

  it('give no time to a landing that nobody saw', async () => {
    const unseen = new GovernedRig('ardupilot', {}, { airborne: 3 });
    unseen.order('land');
    unseen.run(1).downlink.lossShare = 1;
    unseen.until(() => !unseen.vehicle.armed, 60).downlink.lossShare = 0;
    const { headline, text } = await pageOf(await recordOf(unseen.run(3), { allTelemetry: true }));
    expect(headline).toContain('contact with the vehicle was lost for a time');
    expect(text).toMatch(/last heard in the air at .* next heard on the ground at/);
  });

  it("name a site's zone though no agent has flown", async () => {
    const parked = new GovernedRig('ardupilot');
    parked.setSite({ prohibited_zones: [parked.zone(0, 0, 20)] });
    const { headline } = await pageOf(await recordOf(parked.run(2), { allTelemetry: true }));
    expect(headline).toContain('went inside the prohibited zone');
  });

  it('doubt a position that jumped for as long as its latch stands', async () => {
    const jumped = new GovernedRig('px4');
    jumped.run(8).vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } });
    jumped.until(() => jumped.status.latch !== null, 60).run(2);
    const { ending } = await FlightSummary.read(await recordOf(jumped));
    expect(ending.lastAirborne.trusted).toBe(false);
  });

  it('count a flow as unanswered if its last escalation was', () => {
    const flows = new Flows();
    const flow = { dfid: 'a', reasons: [], path: [], escalation: {}, ruling: null };
    const changes = [
      { state: 'ESCALATED' },
      { state: 'EXECUTING', ruling: { ruling: 'OVERRIDE' } },
      { state: 'ESCALATED' },
      { state: 'ABORTED', reasons: [{ code: 'escalation_expired' }] },
    ];
    for (const change of changes) flows.addFlow(0, { ...flow, ...change } as never);
    expect(flowSummary(flows)).toMatch(/1 expired with no ruling.*about 1: 1 not answered\.$/);
  });

  it('say so when there is no flight', async () => {
    expect((await pageOf(await recordOf(rig, { edit: () => [] }))).headline).toContain('no flight');
    expect((await pageOf(await recordOf(Rig.onGround('px4')))).text).toContain(
      'never saw the motors running',
    );
  });

  it.skipIf(!CORPUS)("are given for each of Ghost's odd logs", async () => {
    const folder = join(CORPUS, 'ghost', 'blindspots');
    for (const name of readdirSync(folder).filter((each) => each.endsWith('.mcap'))) {
      expect((await pageOf(join(folder, name))).headline, name).not.toBe('The safety rules held');
    }
  });
});

describe('the page', () => {
  it('shows every text of the log as text, and can load nothing', async () => {
    const odd = '"><img src=x>\u202E';
    const renames = {
      '/notices': (each) => ({ ...each, message: `found ${odd}` }),
      '/decisions': (each) => ({ ...each, latch: odd, vehicle: { ...each.vehicle, mode: odd } }),
      '/predictions/outcomes': (each) => ({ ...each, scores: { [odd]: each.score, constructor: 1 } }),
      '/mavlink/frames': (each) => (each.verdict === 'refused' ? { ...each, link: odd, reason: odd } : each),
      '/actuations': (each) => ({ ...each, reason: odd }),
    };
    const edit = (records) =>
      Object.entries(renames).reduce((all, [topic, rename]) => editing(topic, rename)(all), records);
    const { markup, text } = await pageOf(await recordOf(rig, { edit }), odd);
    expect(text).toContain('The check “&quot;&gt;&lt;img src=x&gt;\uFFFD” failed');
    expect(text).toContain('constructor peak 1');
    expect(markup).not.toMatch(/<img|<script|<link|\u202E|href="[^#]|url\(|https?:/);
  });

  it('stays small when control changes hands hundreds of times', async () => {
    const cycleAt = (timeS) => {
      const { timeNs } = rig.records.find((each) => each.topic === '/decisions' && each.timeNs > timeS * 1e9);
      return rig.records.filter((each) => each.timeNs === timeNs && each.topic !== '/mavlink/frames');
    };
    const pair = [cycleAt(5), cycleAt(noticeTimesS('hold_started')[0] + 0.3)];
    const edit = () =>
      Array.from({ length: 500 }, (_, index) =>
        pair[index % 2].map((each) => ({ ...each, timeNs: index * 1e8 })),
      ).flat();
    const { markup, text } = await pageOf(await recordOf(rig, { edit, sealed: false }));
    expect(text).toContain('the first 100 of 250');
    expect(markup.length).toBeLessThan(250_000);
  });
});

describe('the command', () => {
  it('writes the page and exits with 0, even for a record signed with another key', () => {
    const [out, key] = ['report.html', 'other.pub'].map((name) => join(newFolder(), name));
    writeFileSync(key, generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' }));
    const { status, stdout } = baudguard('report', record, '--out', out, '--public-key', key);
    expect([status, stdout]).toEqual([0, expect.stringContaining('cannot be trusted')]);
    expect(readFileSync(out, 'utf8')).toContain('not signed with the key that was given');
  });

  it("says of an autopilot's own log what the guard would have done, as analyze does", async () => {
    const watched = Rig.cruising('ardupilot', { config: { monitor: true } })
      .falseAlarm('compass', 0.5)
      .run(3);
    const { path: tlog } = await exportLog(
      await recordOf(watched, { allTelemetry: true }),
      'tlog',
      newFolder(),
    );
    const out = join(newFolder(), 'report.html');
    expect(baudguard('report', tlog, '--out', out).stdout).toContain('The guard would have stepped in once.');
    const [{ start_s }] = (await analyzeFile(tlog)).interventions;
    const page = readFileSync(out, 'utf8');
    expect(page).toMatch(
      new RegExp(`once, at ${start_s.toFixed(1)}.s.*compass.*Battery.*Where it flew`, 's'),
    );
    expect(page).not.toMatch(/NaN|undefined|rules held|SHA-256/);
  });

  it.skipIf(!CORPUS)('takes a ULog', async () => {
    const { headline, page } = await reportOnLog(join(CORPUS, 'real-logs', 'px4-ground-only.ulg'));
    expect([headline, page]).toEqual([
      'The guard would not have stepped in',
      expect.stringContaining('ULog'),
    ]);
  });

  it('refuses to write over its input', () => {
    const { status, stderr } = baudguard('report', record, '--out', record);
    expect([status, stderr]).toEqual([2, expect.stringContaining('is the input itself')]);
  });
});
