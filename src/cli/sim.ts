import { AUTOPILOT_TITLES, chooseAutopilot, chooseScenario } from '../tools/demo/choices.js';
import { interruption, realTimeS } from '../tools/demo/real-time.js';
import { describeMotion, Spotter } from '../tools/demo/spotter.js';
import { Timeline } from '../tools/demo/timeline.js';
import { formatAddress } from '../runtime/links/address.js';
import { openLink } from '../runtime/links/link.js';
import { Scenario } from '../sim/scenarios.js';
import { SimulatedVehicle } from '../sim/simulated-vehicle.js';

export interface SimFlags {
  link: string;
  autopilot?: string;
  scenario?: string;
  airborne?: boolean;
}

/** After the vehicle is airborne: time enough to start a guard and an agent. */
const FAULT_DELAY_S = 10;

/** `baudguard sim`: flies in real time until SIGTERM or SIGINT. */
export async function runSim(flags: SimFlags): Promise<number> {
  const autopilot = chooseAutopilot(flags.autopilot);
  const scenarioName = chooseScenario(flags.scenario ?? 'nominal');
  const vehicle = new SimulatedVehicle({ autopilot, airborne: flags.airborne });
  const scenario = new Scenario(scenarioName, vehicle, FAULT_DELAY_S);
  const timeline = Timeline.onStandardOutput();
  const spotter = new Spotter(vehicle, timeline);

  const stop = interruption();
  const link = await openLink(flags.link, {
    onFrame: (bytes) => vehicle.receive(bytes),
    onStatus: ({ message }) => timeline.event(vehicle.truth.timeS, 'link', message),
  });
  const where = link.address ? `listening on ${formatAddress(link.address)}` : `on ${flags.link}`;
  const state = vehicle.armed ? `armed, ${describeMotion(vehicle.truth)}` : 'on the ground';
  timeline.event(
    0,
    'vehicle',
    `simulated ${AUTOPILOT_TITLES[autopilot]} ${where}, scenario ${scenarioName}`,
    true,
  );
  timeline.event(0, 'vehicle', `in ${vehicle.mode}, ${state}`);

  for await (const timeS of realTimeS(stop)) {
    for (const frame of vehicle.advanceTo(timeS)) link.send(frame);
    spotter.look();
    const fault = scenario.step();
    if (fault) timeline.event(timeS, 'fault', fault.description, true);
  }
  await link.close();
  return 0;
}
