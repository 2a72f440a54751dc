import { common } from 'node-mavlink';
import { expect, it } from 'vitest';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';
import { blankSecrets, SECRETS } from '../../../src/kernel/mavlink/secrets.js';
import { build, FrameWriter } from '../../../src/sim/protocol/codec.js';
import { Rig } from '../rig.js';

it.each([...SECRETS])('knows message %i as the dialects do', (id, { name, crcExtra }) => {
  expect([MESSAGES.get(id)?.MSG_NAME, MESSAGES.get(id)?.MAGIC_NUMBER]).toEqual([name, crcExtra]);
});

it("keeps a file with the autopilot's keys from the agents and the record, until the operator has closed it", () => {
  const ftp = (opcode, answered, text = '') =>
    build(common.FileTransferProtocol, {
      payload: [0, 0, 0, opcode, text.length, answered, 0, 0, 0, 0, 0, 0, ...Buffer.from(text)],
    });
  const bytes = new FrameWriter({ systemId: 1, componentId: 1 }).encode(ftp(128, 15, 'the key'));
  const rig = Rig.onGround('ardupilot');
  const told = () =>
    rig.kernel
      .step({ type: 'frame', link: 'autopilot', timeNs: (rig.nowS + 1e-3) * 1e9, bytes })
      .flatMap(({ link }) => link ?? []);

  rig.send('operator', ftp(4, 0, '@SYS/storage.bin'));
  rig.run(1);
  expect(told()).toEqual(['operator']);
  rig.send('operator', ftp(1, 0));
  rig.run(11);
  expect(told()).toEqual(['agent', 'operator']);
  expect([bytes, blankSecrets(bytes)].map((each) => Buffer.from(each).includes('key'))).toEqual([
    true,
    false,
  ]);
});
