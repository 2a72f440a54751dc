import { DuckDBInstance } from '@duckdb/node-api';
import { expect, it } from 'vitest';
import { ParquetTable } from '../../../src/tools/audit/parquet-table.js';
import { scratchDirectory } from '../../record/flight.js';

it.each([0, 40_000, 45_000])('writes a table of %i rows that DuckDB reads whole', async (count) => {
  const folder = scratchDirectory();
  const table = new ParquetTable<number>(folder, 'numbers', { value: ['INT32', (row) => row] });
  for (let row = 1; row <= count; row++) table.add(row);
  table.finish();
  table.discard();
  const database = await (await DuckDBInstance.create()).connect();
  const result = await database.runAndReadAll(
    `SELECT coalesce(sum(value), 0) FROM '${folder}/numbers.parquet'`,
  );
  expect(result.getRows()).toEqual([[BigInt((count * (count + 1)) / 2)]]);
});
