import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { FlightFiles } from '../../src/record/flight-files.js';
import { FlightLog } from '../../src/record/flight-log.js';
import { SpaceLimit } from '../../src/record/space-limit.js';
import { cycles, recordOptions } from './flight.js';

const VEHICLES = {
  a: { armed: true, mode: 'Guided' },
  d: { armed: false, mode: 'Guided' },
  '?': { armed: false, mode: null },
};

function cycleWhile(letter) {
  const record = cycles(1).find(({ topic }) => topic === '/decisions');
  const vehicle = { ...record.message.vehicle, ...VEHICLES[letter] };
  return { ...record, message: { ...record.message, vehicle } };
}

it.each([
  ['a flight and its restarts', 'dad da ?a ? ?', 2],
  ['no flight that has ended', 'da ad ?', 3],
  ['no flight before the take-off of this one', 'a da ?', 2],
  ['no file that never heard the vehicle', '? ? ?', 3],
])('takes for the flight in progress %s', async (_name, files, first) => {
  const options = recordOptions();
  let path = '';
  for (const letters of files.split(' ')) {
    const log = await FlightLog.open(options);
    for (const letter of letters) log.write(cycleWhile(letter));
    await log.close();
    path = log.path;
  }
  const start = await new SpaceLimit(options.directory, 1).startOfFlightBefore(path);
  expect(basename(start)).toBe(`flight-00000${first}.mcap`);
});

it('keeps a flight together when a failed write starts a new file, until the vehicle is disarmed', () => {
  const files = new FlightFiles(true);
  const after = (letter, path) => {
    files.noteRecord(cycleWhile(letter));
    files.noteFile(path);
    return [files.firstPath, files.continuesLastRun];
  };
  expect([after('?', '1'), after('a', '2'), after('d', '3'), after('a', '4')]).toEqual([
    ['1', true],
    ['1', true],
    ['3', false],
    ['3', false],
  ]);
});
