import { expect, it } from 'vitest';
import { parseJson } from '../../src/record/json.js';

const parse = (text: string) => parseJson(Buffer.from(text));

it("reads Python's Infinity, and gives no number for NaN", () => {
  expect(parse('[Infinity,-Infinity,NaN,1e-05]')).toEqual([Infinity, -Infinity, null, 0.00001]);
});

it('keeps every digit of a stamp past 2^53', () => {
  expect(parse('{"a_ns":9007199254740993,"b_ns":9007199254740991,"c":0.12345678901234568}')).toEqual({
    a_ns: '9007199254740993',
    b_ns: 9007199254740991,
    c: 0.12345678901234568,
  });
});

it('leaves the inside of a string alone', () => {
  expect(parse('["a \\" Infinity",Infinity]')).toEqual(['a " Infinity', Infinity]);
});
