import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readSiteFile } from '../../../src/runtime/site-file/site-file.js';
import { scratchFolder } from '../links/far-ends.js';

function read(content, name = 'site.geojson') {
  const file = join(scratchFolder(), name);
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 1));
  return readSiteFile(file);
}

/** A closed ring of [longitude, latitude, height]. */
const ring = (west, south, size) =>
  [
    [0, 0],
    [size, 0],
    [size, size],
    [0, size],
    [0, 0],
  ].map(([east, north]) => [west + east, south + north, 400]);
const feature = (properties, ...polygons) => ({
  type: 'Feature',
  properties,
  geometry:
    polygons.length > 1
      ? { type: 'MultiPolygon', coordinates: polygons }
      : { type: 'Polygon', coordinates: polygons[0] },
});
const collection = (...features) => ({ type: 'FeatureCollection', features });

it('reads GeoJSON as a GIS saves it: holes, several parts, empty columns, markers and a byte order mark', async () => {
  const marker = {
    type: 'Feature',
    properties: { name: 'gate' },
    geometry: { type: 'Point', coordinates: [8, 47] },
  };
  const document = collection(
    feature({ Name: 'yard', inclusion: null, ceiling_above_home_m: '25' }, [
      ring(8, 47, 1),
      ring(8.25, 47.25, 0.5),
    ]),
    feature(null, [ring(10, 47, 1)], [ring(12, 47, 1)]),
    feature({ inclusion: true }, [ring(0, 40, 20)]),
    marker,
  );
  const { areas, leftOut } = await read(`\uFEFF${JSON.stringify(document)}`, 'site.txt');
  expect(areas.inclusion_fence).toEqual({
    polygon: [
      [40, 0],
      [40, 20],
      [60, 20],
      [60, 0],
    ],
  });
  expect(areas.prohibited_zones).toMatchObject([
    {
      name: 'yard',
      polygon: { 1: [47, 9], length: 4 },
      holes: [{ 0: [47.25, 8.25] }],
      ceiling_above_home_m: 25,
    },
    { name: 'zone 2' },
    { name: 'zone 2' },
  ]);
  expect(leftOut).toEqual([expect.stringMatching(/feature 4 \("gate"\) is a Point/)]);
});

it("joins the parts of a GeoJSON fence that overlap, and keeps those that don't", async () => {
  const { areas } = await read(
    collection(...[0, 0.5, 5].map((west) => feature({ inclusion: 1 }, [ring(west, 47, 1)]))),
  );
  expect(areas.inside_any_of.map(({ polygon }) => polygon.length)).toEqual([4, 4]);
});

it("reads a plan's polygons and circles, of which every fence holds", async () => {
  const circle = (inclusion, radius) => ({ circle: { center: [47, 8], radius }, inclusion, version: 1 });
  const polygon = [
    [46, 7],
    [48, 7],
    [48, 9],
  ];
  const geoFence = {
    circles: [circle(true, 300), circle(false, 20)],
    polygons: [{ inclusion: true, polygon, version: 1 }],
    version: 2,
  };
  expect((await read({ fileType: 'Plan', geoFence, mission: { items: [] } }, 'field.plan')).areas).toEqual({
    inside_all_of: [{ polygon }, { center: [47, 8], radius_m: 300 }],
    prohibited_zones: [{ name: 'circle 2', center: [47, 8], radius_m: 20 }],
  });
});

it.each([
  [
    'site.yaml',
    'prohibited_zones:\n  - name: a\n    center: [47, 8]\n    radius: 5\n',
    'site.yaml:4: radius is not a setting; did you mean radius_m?',
  ],
  [
    'site.yaml',
    'prohibited_zones:\n  - { name: a, center: [-122, 37], radius_m: 5 }\n',
    /site.yaml:2: .*swapped/,
  ],
  ['site.yaml', '# nothing\n', 'the site file is empty'],
  ['a.geojson', '{\n"type": "Polygon",\n"coordinates": [[[8, 47],]]\n}', /a.geojson:3: not valid JSON/],
  ['a.geojson', '{\n"type": "Polygon",\n"coordinates": [[[8, 47]', /a.geojson:3: not valid JSON/],
  [
    'a.geojson',
    collection(feature({ name: 'barn' }, [ring(2_680_000, 1_240_000, 9)])),
    /feature 1 \("barn"\).*WGS 84/,
  ],
  [
    'a.geojson',
    collection(
      feature({ name: 'barn' }, [
        [
          [8, 47],
          [9, 48],
          [9, 47],
          [8, 48.5],
        ],
      ]),
    ),
    /feature 1 \("barn"\): this polygon crosses/,
  ],
  [
    'a.geojson',
    feature({ floor_above_home_m: 9, ceiling_above_home_m: 5 }, [ring(8, 47, 1)]),
    /feature 1: ceiling_above_home_m/,
  ],
  [
    'a.geojson',
    feature({ inclusion: 'perhaps' }, [ring(8, 47, 1)]),
    /feature 1, inclusion: expected true or false/,
  ],
  ['a.geojson', collection(), 'no fence and no zone'],
  ['a.plan', { fileType: 'Plan', mission: {} }, 'no fence and no zone'],
  [
    'a.plan',
    {
      fileType: 'Plan',
      geoFence: { circles: [{ inclusion: false, circle: { center: [47, 8], radius: 0 } }] },
    },
    /circle 1: radius_m must be at least/,
  ],
])('a bad %s is refused by its place (%#)', async (name, content, message) => {
  await expect(read(content, name)).rejects.toThrow(message);
});

it('refuses a fence whose parts, once joined, have more corners than a site may', async () => {
  const disc = (east) => {
    const at = (angle) => [8.5 + east + 0.01 * Math.cos(angle), 47.4 + 0.01 * Math.sin(angle)];
    const corners = Array.from({ length: 1150 }, (_, index) => at((2 * Math.PI * index) / 1150));
    return feature({ inclusion: true }, [[...corners, corners[0]]]);
  };
  await expect(read(collection(disc(0), disc(0.019)))).rejects.toThrow(/joined.*2,?000/);
});
