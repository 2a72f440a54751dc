import { GovernedRig, goto, registered } from '../kernel/flows/governed.js';

export const JUSTIFICATION = '=HYPERLINK("x") <b>The mast</b> hides the field.';

/**
 * The flows, in order: flown to its end; refused; overridden; modified, and then stopped by an order; and
 * overridden too late, after a hold. `midway` is a point at which the third one waits for its ruling.
 */
export function governedFlight() {
  const rig = new GovernedRig('ardupilot');
  const contract = { prohibited_zones: [rig.zone(0, 30, 10)], escalation_budget: { capacity: 5 } };
  rig.register(registered('survey', contract, { version: '2.0.0' }));
  rig.finish(rig.propose(goto(2), { idempotency_key: 'first', justification: JUSTIFICATION }));
  rig.propose(goto(0, 50));
  const high = rig.propose(goto(2, 0, 30), { idempotency_key: 'third' });
  const midway = { index: rig.run(0.3).records.length, snapshot: rig.kernel.snapshot() };
  rig.run(0.3).rule(high, 'OVERRIDE');
  rig.run(0.3).rule(rig.propose(goto(90)), 'MODIFY', goto(9));
  rig.run(0.3).order('stop');
  rig.run(0.5).order('resume');
  const unsure = rig.run(0.5).propose(goto(5), { confidence: 0.2 });
  rig.falseAlarm('compass', 0.5).untilDecision('hold').rule(unsure, 'OVERRIDE');
  rig.run(0.2).order('kill');
  return { rig: rig.run(0.3), midway };
}
