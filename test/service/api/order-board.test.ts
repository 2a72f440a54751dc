import { expect, it } from 'vitest';
import { OrderBoard } from '../../../src/service/api/order-board.js';

const order = (id: number, state) =>
  ({ id, operator: 'ann', order: { command: 'land' }, accepted: true, state, message: '' }) as const;
const waiting = (timeoutS: number) => ({ caller: 'ann', timeoutS, signal: new AbortController().signal });

it('follows one order to its end, whatever becomes of the others', async () => {
  const board = new OrderBoard();
  for (const id of [1, 2]) board.post(order(id, 'pending'));
  expect((await board.settled('1', waiting(0.01))).state).toBe('pending');
  const ended = board.settled('1', waiting(60));
  board.post(order(2, 'confirmed'));
  board.post(order(1, 'not_confirmed'));
  expect(await ended).toEqual(order(1, 'not_confirmed'));
});
