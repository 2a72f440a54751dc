// The whole kernel against the simulated autopilots, judged by who really set each mode.
import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { BoundRig } from './contracts/bound.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, position, RESUME, Rig, velocity } from './rig.js';

const NO_RADIO_FAILSAFE = { px4: { COM_RCL_EXCEPT: 7 }, ardupilot: { FS_OPTIONS: 4 } };
const guardsChoices = ({ vehicle }, sinceS) =>
  vehicle.modeChoices.filter(({ sender, atS }) => sender?.componentId === 194 && atS >= sinceS);

describe.each(AUTOPILOTS)('%s', (autopilot) => {
  const isPx4 = autopilot === 'px4';
  function flying(options = {}) {
    const rig = new Rig(autopilot, { airborne: 30, radio: true, ...options });
    rig.setpoint = velocity(2);
    return rig.run(4);
  }
  const braked = (options?) => {
    const rig = flying(options).falseAlarm('compass', 1);
    return rig.until(() => rig.mode === 'brake').run(0.3);
  };
  const landedForFault = () => {
    const rig = flying({ airborne: 2 });
    rig.vehicle.inject(GPS_LOSS);
    rig.until(() => !rig.vehicle.armed, 40).vehicle.clearFaults();
    return rig.run(12);
  };
  const order = (rig, name) => rig.govern({ type: 'order', operator: 'anna', order: { command: name } });
  const orderStates = (rig) => rig.messages('/orders').map(({ state }) => state);

  it.each([
    ['the agent arms', (rig) => rig.send('agent', ARM)],
    [
      'an operator sends Resume after the arming',
      (rig) => rig.vehicle.pilotArms() && rig.run(1).send('operator', RESUME),
    ],
  ])('leaves a take-off by stick to the pilot when %s', (_name, arm) => {
    const rig = Rig.onGround(autopilot, { radio: { at: 'position' } }).run(1);
    arm(rig);
    rig.run(1).vehicle.setThrottleStick(0.9);
    rig.until(() => rig.heightM > 6).vehicle.setThrottleStick(0.5);
    rig.vehicle.inject(GPS_LOSS);
    rig.run(1.5).vehicle.clearFaults();
    expect([rig.run(4).cycle.holder, rig.guardCommands()]).toEqual(['pilot', []]);
  });

  it('yields to a switch that selects the brake that is in force, until it selects the agent', () => {
    const rig = braked();
    rig.vehicle.pilotSelects('brake');
    expect([rig.run(6).mode, rig.cycle.holder]).toEqual(['brake', 'pilot']);
    rig.vehicle.pilotSelects('agent');
    expect([rig.run(2).mode, rig.decision]).toEqual(['agent', 'proceed']);
  });

  it("takes a lost receiver's channels for no pilot", () => {
    const rig = flying({ parameters: NO_RADIO_FAILSAFE[autopilot] });
    rig.vehicle.loseRadio({ switchTo: 'brake' });
    rig.run(2).falseAlarm('compass', 1).run(3);
    expect([rig.notices('takeover'), rig.modeRequests()[0]]).toEqual([[], 'brake']);
  });

  it.each([0, 0.05])(
    "ends in the pilot's mode wherever the switch crosses a request, with %f s of delay",
    (delayS) => {
      for (const afterS of [0.7, 0.85, 0.95, 1, 1.05]) {
        const rig = flying();
        rig.uplink.delayS = rig.downlink.delayS = delayS;
        rig
          .run(1)
          .falseAlarm('compass', 1)
          .untilDecision('hold')
          .run(afterS)
          .vehicle.pilotSelects('position');
        expect([afterS, rig.run(2).mode, rig.cycle.holder]).toEqual([afterS, 'pilot', 'pilot']);
      }
    },
  );

  it('still brakes when the radio sends no samples', () => {
    const rig = flying().falseAlarm('compass', 3);
    const spoil = rig.tamper;
    rig.tamper = (message) => (message instanceof common.RcChannels ? null : spoil(message));
    expect([rig.untilDecision('hold').run(2.5).mode, rig.modeRequests()]).toEqual(['brake', ['brake']]);
  });

  it.each([
    [
      'is for another vehicle',
      (rig) => rig.send('agent', command(21, [], { targetSystem: 2, targetComponent: 1 })),
    ],
    [
      'is lost',
      (rig) => {
        rig.uplink.lossShare = 1;
        rig.send('agent', command(21));
        rig.uplink.lossShare = 0;
      },
    ],
  ])("holds as ever when the agent's Land %s", (_name, land) => {
    const rig = flying({ airborne: 15 });
    rig.setpoint = position(500, 0, -15);
    rig.run(2).vehicle.inject(GPS_LOSS);
    rig.until(() => (land(rig), rig.decision !== 'proceed')).run(1);
    const holds = rig.guardCommands().some((each) => each instanceof common.SetAttitudeTarget);
    expect(holds || rig.mode === 'land').toBe(true);
    expect(rig.run(4).mode).toBe('land');
  });

  it.each([0.7, 2.5])('keeps out of a zone when telemetry is %f s late', (delayS) => {
    const rig = new BoundRig(autopilot, { max_distance_from_home_m: 200 });
    rig.bind({ max_distance_from_home_m: 200, prohibited_zones: [rig.zone(70, 0, 20)] });
    rig.setpoint = velocity(6);
    rig.run(2).downlink.delayS = delayS;
    expect(rig.extremes(14).distanceM).toBeLessThan(50);
    expect(rig.kernel.telemetryDelayS).toBeGreaterThan(delayS - 0.1);
  });

  it('sends no mode over a pilot who took over while the guard was stalled', () => {
    const rig = flying().stallGuard(4).run(0.5);
    rig.vehicle.pilotSelects('position');
    expect([rig.run(7).mode, rig.cycle.holder, guardsChoices(rig, 0)]).toEqual(['pilot', 'pilot', []]);
  });

  it('passes no setpoint after a restart in a hold for a fix that is still lost', () => {
    const rig = flying({ airborne: 15 });
    rig.vehicle.inject(GPS_LOSS);
    rig.untilDecision('hold').run(0.3).restart({ awayS: 0.3 });
    expect(rig.run(5).decisionsSince(0)).not.toContain('proceed');
  });

  it.each([5, 7])("takes its own request for no human's when the uplink stalls for %i s", (seconds) => {
    const rig = new Rig(autopilot, { airborne: 30 }).run(3).flyMission();
    rig.falseAlarm('compass', 20).uplink.stall(seconds);
    rig.run(seconds + 3);
    expect([rig.notices('latch_cleared'), rig.cycle.holder]).toEqual([
      [],
      expect.not.stringMatching('pilot'),
    ]);
    expect(rig.cycle.latch).not.toBeNull();
  });

  it('bars agents through disarming, a restart and a battery swap, and says how to end that', () => {
    const rig = landedForFault();
    expect(rig.send('agent', ARM)).toBe(false);
    rig.restart({ awayS: 1, meanwhile: () => rig.vehicle.reboot(), news: { age_s: 600 } });
    const sinceS = rig.nowS;
    expect([rig.run(6).send('agent', ARM), rig.guardCommands(sinceS)]).toEqual([false, []]);
    const texts = rig.run(0.1).heard('agent', common.StatusText, sinceS);
    expect(texts.map(({ text }) => text).join('')).toMatch(/Resume.*baudguard resume.*Guided/);
    rig.send('operator', RESUME);
    expect(rig.run(0.5).send('agent', ARM)).toBe(true);
  });

  it('lets a pilot fly a latched vehicle, and ends the latch at a switch to the agent', () => {
    const rig = landedForFault();
    const sinceS = rig.nowS;
    rig.vehicle.pilotSelects('position');
    expect(rig.run(1).vehicle.pilotArms()).toBe(true);
    rig.vehicle.setThrottleStick(0.9);
    rig.until(() => rig.heightM > 3).vehicle.setThrottleStick(0.5);
    expect([rig.cycle.latch !== null, rig.guardCommands(sinceS)]).toEqual([true, []]);
    rig.vehicle.pilotSelects('agent');
    expect([rig.run(2).cycle.latch, rig.decision]).toEqual([null, 'proceed']);
  });

  it.each(['stop', 'land', 'kill'])('confirms %s by telemetry, and not over a cut link', (name) => {
    const [whole, cut] = [flying(), flying()];
    cut.uplink.lossShare = cut.downlink.lossShare = 1;
    for (const rig of [whole, cut]) order(rig, name);
    expect(orderStates(whole.run(2))).toEqual(['pending', 'confirmed']);
    expect(orderStates(cut.run(3.5))).toEqual(['pending', 'not_confirmed']);
  });

  it('does not drop the vehicle when a link comes back after a Kill, and bars the agent until Resume', () => {
    const rig = flying();
    rig.uplink.lossShare = 1;
    order(rig, 'kill');
    rig.run(3.2).uplink.lossShare = 0;
    expect([rig.run(3).vehicle.armed, rig.send('agent', velocity(1))]).toEqual([true, false]);
  });

  it('stops the agent for a switch whose mode the autopilot refuses', () => {
    const rig = flying({
      radio: { positions: ['altitude', 'position', 'brake', 'land', 'mission', 'agent'] },
    });
    rig.vehicle.pilotSelects('mission');
    expect([rig.run(6).mode, rig.cycle.latch]).toEqual(['brake', 'switch_refused']);
  });

  it('keeps a latch when the transmitter comes on with its switch at the agent', () => {
    const rig = landedForFault();
    rig.vehicle.loseRadio('silent');
    rig
      .run(1)
      .restart({ awayS: 1, meanwhile: () => rig.vehicle.reboot() })
      .run(6);
    rig.vehicle.regainRadio();
    expect([rig.run(3).cycle.latch === null, rig.send('agent', ARM)]).toEqual([false, false]);
  });

  it("stops a mission over a slow uplink, and lets no agent's Return undo that", () => {
    const rig = new Rig(autopilot, { airborne: 30 }).run(3).flyMission();
    rig.uplink.delayS = 1.5;
    order(rig.run(3), 'stop');
    rig.run(4).send('agent', command(20));
    expect(rig.run(3).mode).toBe('brake');
  });

  it('bars the agent for a Stop that crosses its arming', () => {
    const rig = Rig.onGround(autopilot);
    rig.uplink.delayS = rig.downlink.delayS = 0.03;
    rig.run(1).send('agent', ARM);
    order(rig, 'stop');
    expect([rig.run(1.5).cycle.latch, rig.send('agent', velocity(1))]).toEqual(['operator_stop', isPx4]);
  });

  describe('that answers no TIMESYNC', () => {
    const deaf = () => {
      const rig = new Rig(autopilot, { airborne: 30 });
      rig.tamper = (message) => (message instanceof common.TimeSync ? null : undefined);
      return rig.run(4.5);
    };

    it("takes its own late request for no human's", () => {
      const rig = deaf().flyMission();
      rig.vehicle.inject(GPS_LOSS);
      rig.uplink.stall(5);
      expect(rig.run(8).notices('latch_cleared')).toEqual([]);
    });

    it('goes on knowing that telemetry is late', () => {
      const rig = deaf();
      rig.downlink.delayS = 2.5;
      expect(rig.run(20).kernel.telemetryDelayS).toBeGreaterThan(2.4);
    });
  });

  it('asks for no mode while blind, and ends the last target without setpoints over a pilot', () => {
    const rig = flying();
    rig.setpoint = position(500, 0, -30);
    const sinceS = rig.run(2).nowS;
    rig.downlink.lossShare = 1;
    rig.run(10);
    expect([guardsChoices(rig, sinceS), rig.guardCommands(sinceS + (isPx4 ? 1.7 : 4.7))]).toEqual([[], []]);
    if (isPx4) expect(rig.vehicle.lastModeChoice.by).toBe('failsafe');
    else expect(rig.speedMps).toBeLessThan(0.5);
  });
});
