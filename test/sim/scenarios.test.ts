import { describe, expect, it } from 'vitest';
import { Scenario, type ScenarioName } from '../../src/sim/scenarios.js';
import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';

function eventsOf(name: ScenarioName, airborne: boolean): [string, number][] {
  const vehicle = new SimulatedVehicle({ autopilot: 'ardupilot', airborne });
  const scenario = new Scenario(name, vehicle, 3);
  const events: [string, number][] = [];
  for (let tenths = 0; tenths < 80; tenths++) {
    vehicle.advanceTo(tenths / 10);
    const event = scenario.step();
    if (event) events.push([event.kind, Math.round(tenths / 10)]);
  }
  return events;
}

describe('a scenario', () => {
  it('begins its fault once, after the delay', () => {
    expect(eventsOf('gps-loss', true)).toEqual([['began', 3]]);
  });

  it('ends a dropout by itself', () => {
    expect(eventsOf('gps-dropout', true)).toEqual([
      ['began', 3],
      ['ended', 5],
    ]);
  });

  it('waits while the vehicle is on the ground', () => {
    expect(eventsOf('gps-jump', false)).toEqual([]);
  });

  it('has no fault when it is nominal', () => {
    expect(eventsOf('nominal', true)).toEqual([]);
  });
});
