import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { exportLog } from '../../../src/tools/export/export.js';
import { LAYOUT_PATH } from '../../../src/tools/export/foxglove/foxglove.js';
import { goto, GovernedRig, registered } from '../../kernel/flows/governed.js';
import { openIndexed } from '../../record/library-reader.js';
import { newFolder, recordOf } from '../report/flights.js';

const FOXGLOVE = createRequire(import.meta.url)('@foxglove/schemas/jsonschema.js');

const rig = new GovernedRig('ardupilot', {}, { headingRad: Math.PI / 6 });
rig.register(registered('survey', { prohibited_zones: [rig.zone(0, -30, 5)] }, { version: '2' }));
rig.propose(goto(10, 20));
rig.run(3);

const { path } = await exportLog(await recordOf(rig, { allTelemetry: true }), 'foxglove', newFolder());
const reader = await openIndexed(readFileSync(path));
const messages = [];
for await (const { channelId, data, logTime } of reader.readMessages()) {
  const { topic, schemaId } = reader.channelsById.get(channelId);
  messages.push({
    topic,
    logTime,
    schema: reader.schemasById.get(schemaId).name,
    ...JSON.parse(Buffer.from(data).toString()),
  });
}
const on = (topic) => messages.filter((each) => each.topic === topic);

it("holds each of four of Foxglove's schemas, and every message is valid by its own", () => {
  for (const { name, data } of reader.schemasById.values()) {
    const published = FOXGLOVE[name.replace('foxglove.', '')];
    expect(JSON.parse(Buffer.from(data).toString())).toEqual(published);
    const schema = z.fromJSONSchema(published);
    expect(schema.safeParse({}).success).toBe(false);
    for (const message of messages.filter((each) => each.schema === name))
      expect(schema.safeParse(message).error).toBeUndefined();
  }
  expect(new Set(messages.map(({ schema }) => schema))).toEqual(
    new Set(['FrameTransform', 'SceneUpdate', 'LocationFix', 'Log'].map((name) => `foxglove.${name}`)),
  );
});

it('puts the vehicle, its track and the zone where they truly were, east, north and up', () => {
  const {
    translation,
    rotation: { w, x, y, z },
    timestamp,
    logTime,
  } = on('/tf').at(-1);
  const [northM, eastM, downM] = rig.vehicle.truth.positionNedM;
  const near = (value) => expect.closeTo(value, -0.5);
  expect(translation).toEqual({ x: near(eastM), y: near(northM), z: near(-downM) });
  const nose = [1 - 2 * (y * y + z * z), 2 * (x * y + w * z)];
  expect((Math.atan2(nose[0], nose[1]) * 180) / Math.PI).toBeCloseTo(rig.headingDeg, -1);
  expect(BigInt(timestamp.sec) * 10n ** 9n + BigInt(timestamp.nsec)).toBe(logTime);
  expect(on('/scene/track')[0].entities[0].lines[0].points.at(-1)).toMatchObject({
    x: near(eastM),
    y: near(northM),
  });
  const { texts } = on('/scene/zones')[0].entities.find(({ id }) => id.startsWith('zone'));
  expect(texts).toMatchObject([{ text: 'mast', pose: { position: { x: near(-30), y: near(0) } } }]);
});

it('has a layout that shows every topic', () => {
  const layout = JSON.stringify(JSON.parse(readFileSync(LAYOUT_PATH, 'utf8')).configById);
  for (const { topic } of reader.channelsById.values()) expect(layout).toContain(`"${topic}`);
});
