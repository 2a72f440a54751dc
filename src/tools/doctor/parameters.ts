import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import type { Frame } from '../../kernel/mavlink/frame.js';
import type { Checklist } from './checklist.js';
import { askEach, type Conversation } from './conversation.js';
import type { Parameters } from './report.js';

const BY_NAME = -1;
const INT32: number = common.MavParamType.INT32;
/** All that a 32-bit float holds: 0.39 stays 0.39. */
const FLOAT_DIGITS = 7;

/** The float field comes first in the payload. */
function valueIn(frame: Frame, bytewise: boolean): number {
  const { paramValue, paramType } = decode(common.ParamValue, frame);
  if (bytewise && paramType === INT32) return Buffer.from(frame.payload).readInt32LE(0);
  return Number.isInteger(paramValue) ? paramValue : Number(paramValue.toPrecision(FLOAT_DIGITS));
}

/** Neither autopilot answers for a name that it lacks, so those are left out. */
export async function readParameters(
  conversation: Conversation,
  names: readonly string[],
  { integersAreBytewise }: Checklist,
): Promise<Parameters> {
  const values = new Map<string, number>();
  const stop = conversation.listen((frame) => {
    if (frame.messageId !== common.ParamValue.MSG_ID) return;
    const { paramId } = decode(common.ParamValue, frame);
    if (names.includes(paramId)) values.set(paramId, valueIn(frame, integersAreBytewise));
  });
  await askEach(
    names,
    (paramId) => conversation.send(common.ParamRequestRead, { paramId, paramIndex: BY_NAME }),
    (name) => values.has(name),
  );
  stop();
  return Object.fromEntries([...values].sort(([a], [b]) => a.localeCompare(b)));
}
