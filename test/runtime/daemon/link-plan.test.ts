import { expect, test } from 'vitest';
import { planLinks } from '../../../src/runtime/daemon/link-plan.js';
import { configSchema } from '../../../src/schema/config.js';

const plan = (settings: object) => planLinks(configSchema.parse(settings));

test('names a link by its id, or else by its role and place', () => {
  const links = plan({
    autopilot: 'udp::1',
    agents: ['udp::2', 'survey=udp::3', '/dev/odd=name'],
    operators: [{ id: 'pilot', url: 'udp::4' }, 'udp::5'],
  });
  expect(links.map(({ id, role, url }) => `${role} ${id} ${url}`)).toEqual([
    'autopilot autopilot udp::1',
    'agent agent-1 udp::2',
    'agent survey udp::3',
    'agent agent-3 /dev/odd=name',
    'operator pilot udp::4',
    'operator operator-2 udp::5',
  ]);
});

test.each([
  [['guard=udp::1'], 'is reserved'],
  [['Autopilot=udp::1'], 'is reserved'],
  [['=udp::1'], 'bad link id ""'],
  [['my agent=udp::1'], 'bad link id "my agent"'],
  [['agent-2=udp::1', 'udp::2'], 'two links have the id "agent-2"'],
  [['udpin://:7', 'udpout://localhost:7'], 'join the guard to itself'],
  [['tcp://:7', 'tcpin://0.0.0.0:7'], 'join the guard to itself'],
])('refuses the agents %j', (agents, cause) => {
  expect(() => plan({ agents })).toThrow(cause);
});

test('lets one port number serve another protocol or another host', () => {
  expect(plan({ agents: ['udpin://0.0.0.0:7', 'tcp://:7', 'udpout://192.0.2.1:7'] })).toHaveLength(3);
});
