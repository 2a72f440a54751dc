// The guard's links and its recorder, with no kernel: every frame is checked, passed on and recorded, and none is read.
// Usage: node unjudged-relay.js LOG_DIR PORT PORT
import { generateKeyPairSync } from 'node:crypto';
import { argv } from 'node:process';
import { performance } from 'node:perf_hooks';
import { Recorder } from '../../dist/record/recorder.js';
import { applyHeapSettings } from '../../dist/runtime/daemon/heap-settings.js';
import { openLink } from '../../dist/runtime/links/link.js';
import { DEFAULT_CONFIG } from '../../dist/schema/generated/defaults.js';

applyHeapSettings();
const [directory, ...ports] = argv.slice(2);
const names = ['autopilot', 'agent'].map((role) => ({ id: role, role }));
const recorder = await Recorder.open({
  directory,
  config: DEFAULT_CONFIG,
  links: names,
  snapshot: '{}',
  key: generateKeyPairSync('ed25519').privateKey,
  onProblem(message) {
    throw new Error(message);
  },
});

const links = [];
for (const [side, { id: link }] of names.entries()) {
  const to = [names[1 - side].id];
  const onFrame = (bytes) => {
    const timeNs = Math.round(performance.now() * 1e6);
    links[1 - side]?.send(bytes, link);
    recorder.write({ timeNs, topic: '/mavlink/frames', message: { link, to, verdict: 'passed', bytes } });
  };
  links.push(await openLink(`udpin://127.0.0.1:${ports[side]}`, { onFrame }));
}
