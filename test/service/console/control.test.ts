// The banner and the order lines, on the real kernel's status.
import { describe, expect, it } from 'vitest';
import { controlOf } from '../../../src/service/console/page/control.js';
import { lineOf } from '../../../src/service/console/page/order-lines.js';
import { isSeenToMove } from '../../../src/service/console/page/seen.js';
import { goto, GovernedRig } from '../../kernel/flows/governed.js';
import { AUTOPILOTS } from '../../kernel/rig.js';

const banner = (rig) => controlOf({ ...rig.status, stopped: null }, []);

it.each([
  ['pending', /^Kill sent/],
  ['confirmed', /^✓ Kill confirmed by telemetry/],
  ['refused', /^✕ Kill refused: Why/],
  ['not_confirmed', /^⚠ Kill not confirmed: it may have acted/],
] as const)('ticks an order only once it is confirmed: %s', (state, words) => {
  const order = {
    id: 1,
    operator: 'ann',
    order: { command: 'kill' },
    accepted: true,
    message: 'why',
  } as const;
  expect(lineOf({ ...order, state }).text).toMatch(words);
});

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  it.each(['uplink', 'downlink'])('claims no stop, landing or kill over a cut %s', (way) => {
    const rig = new GovernedRig(autopilot);
    rig[way].lossShare = 1;
    const headlines = new Set();
    for (const command of ['stop', 'land', 'kill']) {
      rig.order(command);
      for (let step = 0; step < 8; step++) headlines.add(banner(rig.run(0.25)).headline);
    }
    for (const headline of headlines) expect(headline).toMatch(/not confirmed|No word/);
  });

  it('says that the motors are killed once telemetry shows it', () => {
    const rig = new GovernedRig(autopilot);
    rig.order('kill');
    expect(banner(rig.run(1.5))).toMatchObject({
      headline: 'Motors killed',
      why: expect.stringContaining('until Resume'),
    });
  });
});

it('gives a GPS jump one cause for as long as the guard has the vehicle', () => {
  const rig = new GovernedRig('ardupilot');
  rig.propose(goto(50));
  rig.run(3).vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } });
  rig.untilDecision('hold');
  const causes = new Set();
  for (let step = 0; step < 80 && rig.decision !== 'proceed'; step++, rig.run(0.1))
    causes.add(banner(rig).why.split('.')[0]);
  expect([...causes]).toEqual([expect.stringContaining('GPS')]);
});

it.each([0, 1])(
  'takes an accepted flow for a flight only once it moves, with %d of the uplink lost',
  (share) => {
    const rig = new GovernedRig('ardupilot');
    rig.uplink.lossShare = share;
    rig.run(2).propose(goto(50));
    expect([isSeenToMove(rig.status.observed), isSeenToMove(rig.run(2).status.observed)]).toEqual([
      false,
      !share,
    ]);
  },
);
