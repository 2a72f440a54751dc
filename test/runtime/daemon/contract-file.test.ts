import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { readContractFile } from '../../../src/runtime/daemon/contract-file.js';
import { contractFileSchema } from '../../../src/schema/contract.js';
import { scratchFolder } from '../links/far-ends.js';

const SAMPLE = readFileSync('config/contracts/survey.yaml', 'utf8').replace(
  'north field',
  'pré\n      du nord',
);

function read(content: string | Buffer) {
  const file = join(scratchFolder(), 'c.yaml');
  writeFileSync(file, content);
  return readContractFile(file);
}

it.each<[string, string | Buffer]>([
  ['a byte order mark and CRLF', `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`],
  ['quoted numbers', SAMPLE.replace(/(_m|_mps): (\d+)/g, '$1: "$2"').replace('47.3985', "'47.3985'")],
  ['decomposed accents', SAMPLE.normalize('NFD')],
  ['UTF-16', Buffer.from(`\uFEFF${SAMPLE}`, 'utf16le')],
])('reads the same with %s', async (_, content) => {
  expect(await read(content)).toEqual(await read(SAMPLE));
});

it('keeps a version that looks like a number as it is written', async () => {
  expect(await read(SAMPLE.replace('1.0.0', '1.10'))).toMatchObject([{ version: '1.10' }]);
});

it.each([
  ['max_speed_mps', 'max_sped_mps', 'max_sped_mps is not a setting; did you mean max_speed_mps?'],
  ['radius_m', 'radius', 'radius is not a setting; did you mean radius_m?'],
  ['created_by', 'create_by', 'create_by is not a setting; did you mean created_by?'],
  [
    '      escalation_budget',
    '    escalation_budget',
    'escalation_budget is not a setting here; did you mean escalation_budget, indented under agents.contract?',
  ],
  ['max_speed_mps: 8', 'max_speed_mps:', 'agents[0].contract.max_speed_mps must be a number, but is empty'],
  [
    '[47.3985, 8.5456]',
    '[47,3985, 8,5456]',
    'agents[0].contract.prohibited_zones[0].center may have at most 2 items',
  ],
  ['agents:', 'format_version: 2\nagents:', 'version 2 needs a newer baudguard'],
])('names the line where %s became %s', async (right, wrong, message) => {
  const line = SAMPLE.split('\n').findIndex((each) => each.includes(right) && !each.startsWith('#')) + 1;
  await expect(read(SAMPLE.replace(right, wrong))).rejects.toThrow(`c.yaml:${line}: ${message}`);
});

const withZone = (corners: number[][]) => {
  const polygon = JSON.stringify(corners.map(([north = 0, east = 0]) => [47 + north / 1e3, 8 + east / 1e3]));
  return read(SAMPLE.replace(/center: .*radius_m: \d+/, `polygon: ${polygon}`));
};

// prettier-ignore
it('refuses a polygon that crosses itself or is a line, and takes one that is concave and closed', async () => {
  await expect(withZone([[0, 0], [0, 2], [1, 0], [1, 1]])).rejects.toThrow(/c.yaml:\d+: this polygon crosses/);
  await expect(withZone([[0, 0], [1, 1], [3, 3]])).rejects.toThrow('encloses nothing');
  await expect(withZone([[0, 0], [1, 1], [1, 2], [2, 2], [3, 3], [0, 5], [0, 0]])).resolves.toHaveLength(1);
});

it('refuses one agent twice', async () => {
  await expect(read(SAMPLE + SAMPLE.split('agents:\n')[1])).rejects.toThrow('survey is in this file twice');
});

it('has a JSON Schema that is current (npx vitest run -u rewrites it)', async () => {
  const schema = z.toJSONSchema(contractFileSchema, { io: 'input', target: 'draft-7' });
  const text = await format(JSON.stringify(schema), { parser: 'json', printWidth: 110 });
  await expect(text).toMatchFileSnapshot('../../../config/contracts/contract.schema.json');
});
