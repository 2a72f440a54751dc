import pino from 'pino';
import { expect, test } from 'vitest';
import { planLinks } from '../../../src/runtime/daemon/link-plan.js';
import { logStartUp } from '../../../src/runtime/daemon/log-lines.js';
import { configSchema } from '../../../src/schema/config.js';

function startUpLines(settings: object, addresses: Record<string, { host: string; port: number }>) {
  const lines: { code: string; msg: string; link?: string }[] = [];
  const logger = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
  const links = planLinks(configSchema.parse({ autopilot: '/dev/serial0', ...settings }));
  logStartUp(logger, { links, addresses, logPath: 'logs/1.mcap', monitor: false });
  return lines;
}

test('names the links and the record at start-up, and warns of nothing on loopback', () => {
  const lines = startUpLines({ operators: ['tcpin://[::1]:0'] }, { 'operator-1': { host: '::1', port: 7 } });
  expect(lines.map(({ msg }) => msg)).toEqual([
    'guarding: autopilot at /dev/serial0, operator-1 listening on [::1]:7 (tcpin://[::1]:0); recording to logs/1.mcap',
  ]);
});

test('warns of a missing operator, and of a link that listens beyond loopback', () => {
  const lines = startUpLines({ agents: ['udp:0.0.0.0:7'] }, { 'agent-1': { host: '0.0.0.0', port: 7 } });
  expect(lines.slice(1)).toMatchObject([
    { code: 'no_operator_link' },
    { code: 'link_exposed', link: 'agent-1' },
  ]);
});
