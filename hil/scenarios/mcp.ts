import { horizontalLength, subtract } from '../../src/geometry/vector.js';
import type { Action } from '../../src/schema/action.js';
import type { Scenario } from '../flight/flight.js';
import { AGENT_ID, type Guard, GUARD_URL } from '../flight/guard.js';
import type { McpAgent } from '../flight/mcp-agent.js';

const [HEIGHT_M, NORTH_M] = [5, 15];

export async function connectByMcp(guard: Guard): Promise<McpAgent> {
  // Every flight loads every scenario, and the SDK is slow to load.
  const { McpAgent } = await import('../flight/mcp-agent.js');
  return McpAgent.connect(guard.cli, GUARD_URL, await guard.administer('token', '--agent', AGENT_ID));
}

export const mcp: Scenario = {
  name: 'mcp',
  http: true,
  async fly({ guard, check, track }) {
    await guard.register({ allowed_actions: ['takeoff', 'goto', 'land'], max_altitude_above_home_m: 8 });
    const agent = await connectByMcp(guard);
    const fly = async (action: Action) => {
      const { state, reasons } = await agent.fly(action);
      check.equal(action.type, [state, ...reasons.map(({ message }) => message)], 'CLOSED');
    };
    const home = track.now;
    try {
      await fly({ type: 'takeoff', altitude_above_home_m: HEIGHT_M });
      check.atMost('error of the height', Math.abs(track.now.heightM - HEIGHT_M), 1, 'm');
      await fly({
        type: 'goto',
        north_of_home_m: NORTH_M,
        east_of_home_m: 0,
        altitude_above_home_m: HEIGHT_M,
      });
      await fly({ type: 'land' });
    } finally {
      await agent.client.close();
    }
    const flownNedM = subtract(track.now.positionNedM, home.positionNedM);
    check.atMost('miss of the landing', horizontalLength(subtract(flownNedM, [NORTH_M, 0, 0])), 1.5, 'm');
    check.atMost('height at the end', track.now.heightM, 0.3, 'm');
    check.equal('holds', guard.said('hold_started').length, 0);
  },
};
