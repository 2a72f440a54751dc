// Files that were cut, damaged or altered after they were written.
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scanMcap } from '../../src/record/mcap-scan.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { describeVerdict, threeAnswers } from '../../src/verify/describe.js';
import { verifyLog } from '../../src/verify/verify.js';
import { Rig } from '../kernel/rig.js';
import { scratchDirectory } from '../record/flight.js';
import { chunkSpans } from '../record/library-reader.js';
import { edited, fileOf } from '../record/tampering.js';
import { kindsIn, recordOf } from './flights.js';

/** Every byte takes minutes, so a run tries every `STRIDE`th unless it is told otherwise. */
const STRIDE = Number(process.env.BAUDGUARD_BYTE_STRIDE ?? 251);

const RIG = new Rig('ardupilot', { airborne: 30, config: { baud: { downgrade_threshold: 3 } } });
RIG.run(1.8).falseAlarm('compass', 1).run(0.6);
/** Without telemetry, which would only make the file long. */
const RECORDS = RIG.records.filter(({ message }) => message.link !== 'autopilot');
/** The last hold is recorded, but was not sent. */
const VIOLATING = RECORDS.toSpliced(
  RECORDS.findLastIndex(({ message }) => message.bytes?.[7] === 82),
  1,
);

const KEYS = generateKeyPairSync('ed25519');

async function sample(records, key?) {
  const path = await recordOf(RIG, { records, key });
  const bytes = readFileSync(path);
  const plains = [];
  for await (const found of scanMcap(path)) if (found.chunk) plains.push(found.chunk.plain);
  const verify = (altered: Uint8Array, options?) => {
    writeFileSync(path, altered);
    return verifyLog(path, options);
  };
  return { bytes, plains, verify, spans: await chunkSpans(bytes) };
}

function publicKeyFile(key): string {
  const path = join(scratchDirectory(), 'key.pem');
  writeFileSync(path, key.export({ type: 'spki', format: 'pem' }));
  return path;
}

describe.each([
  ['sealed', KEYS.privateKey],
  ['unsealed', undefined],
])('a %s log', (_, key) => {
  it('that is cut at any byte, with or without zeros after, is judged on each whole chunk', async () => {
    const { bytes, plains, spans, verify } = await sample(VIOLATING, key);
    const cycles = plains.map((plain) => plain.toString().split('"directive_stamp_sim_ns":').length - 1);
    // The first chunk holds the schemas, and the last with cycles holds the violation.
    cycles[0] = 0;
    const total = cycles.reduce((sum, count) => sum + count);
    expect(total).toBe(RIG.messages('/actuations').length);

    const edges = spans.flatMap(({ end }) => [end - 1, end]);
    const strided = Array.from({ length: (bytes.length - 9) / STRIDE }, (_, index) => 8 + index * STRIDE);
    for (const [index, size] of [...edges, ...strided, bytes.length - 1].entries()) {
      const left = spans.reduce((sum, { end }, chunk) => sum + (end <= size ? cycles[chunk] : 0), 0);
      const report = await verify(Buffer.concat([bytes.subarray(0, size), Buffer.alloc((index % 2) * 4096)]));
      expect(report, `${size} bytes`).toMatchObject({
        verdict: { 0: 'inconclusive', [total]: 'violated' }[left] ?? 'holds',
        truncated: true,
        complete: false,
        cycles_total: left,
      });
      expect(report.sealed).not.toBe('broken');
      expect(describeVerdict(report)).toContain('The log is cut at its end.');
    }
  });

  it('that is violated never holds, whichever byte is flipped', async () => {
    const { bytes, verify } = await sample(VIOLATING, key);
    for (let offset = 0; offset < bytes.length; offset += STRIDE) {
      const flipped = Buffer.from(bytes);
      flipped[offset] ^= 1 << (offset % 8);
      const { verdict } = await verify(flipped).catch((error) => {
        if (error instanceof UsageError) return { verdict: 'unreadable' };
        throw error;
      });
      expect(verdict, `byte ${offset}`).not.toBe('holds');
    }
  });

  it('that is correct is accused of no violation, whichever chunk is damaged', async () => {
    const { bytes, spans, verify } = await sample(RECORDS, key);
    for (const { end } of spans) {
      const report = await verify(Buffer.from(bytes).fill(0xff, end - 20, end - 19));
      expect([report.verdict, report.complete, kindsIn(report)]).toEqual([
        key ? 'violated' : 'inconclusive',
        false,
        [],
      ]);
      expect(threeAnswers(report).rules.answer).toBe('cannot tell');
    }
  });

  it.each([1, 25])('whose chunk claims a huge size at its byte %i is read past it', async (field) => {
    const { bytes, spans, verify } = await sample(VIOLATING, key);
    bytes.writeBigUInt64LE(1n << 40n, spans[1].start + field);
    const report = await verify(bytes);
    expect([report.doubts[0].kind, kindsIn(report)]).toEqual(['damage', ['WIRE-v1 command_not_sent']]);
  });
});

describe('the seal', () => {
  it("is confirmed only by the signer's key", async () => {
    const { bytes, verify } = await sample(RECORDS, KEYS.privateKey);
    const unconfirmed = await verify(bytes);
    expect(unconfirmed).toMatchObject({ verdict: 'holds', sealed: 'valid', seal: { confirmed: false } });
    expect(describeVerdict(unconfirmed)).toMatch(/unconfirmed/);
    expect(describeVerdict(unconfirmed)).toContain(unconfirmed.seal.fingerprint);

    const confirmed = await verify(bytes, { publicKey: publicKeyFile(KEYS.publicKey) });
    expect(confirmed).toMatchObject({ verdict: 'holds', seal: { confirmed: true } });
    const another = publicKeyFile(generateKeyPairSync('ed25519').publicKey);
    expect(await verify(bytes, { publicKey: another })).toMatchObject({
      verdict: 'violated',
      sealed: 'broken',
    });
  });

  it('that is broken by a harmless edit makes the verdict violated, and is located', async () => {
    const { plains, verify } = await sample(RECORDS, KEYS.privateKey);
    const report = await verify(fileOf(plains.with(2, edited(plains[2], 'baudguard_v1', 'baudguard_v2'))));
    expect(report).toMatchObject({
      verdict: 'violated',
      sealed: 'broken',
      seal: { first_break: { chunk: 2 } },
    });
    expect(Object.values(threeAnswers(report)).map(({ answer }) => answer)).toEqual([
      'cannot tell',
      'cannot tell',
      'no',
    ]);
  });

  it('is missed when a key is given', async () => {
    const { bytes, verify } = await sample(RECORDS);
    const report = await verify(bytes, { publicKey: publicKeyFile(KEYS.publicKey) });
    expect(report).toMatchObject({
      verdict: 'inconclusive',
      sealed: 'absent',
      doubts: [{ kind: 'not_sealed' }],
    });
  });
});

it('refuses a newer format, and says to upgrade', async () => {
  const { plains, verify } = await sample(RECORDS);
  const newer = fileOf(plains.with(0, edited(plains[0], '"format_version":3', '"format_version":9')));
  await expect(verify(newer)).rejects.toThrow('upgrade baudguard');
});
