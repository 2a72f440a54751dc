import { decode } from './codec.js';
import { common } from './dialect.js';
import type { Frame } from './frame.js';

export type CommandParams = readonly [number, number, number, number, number, number, number];

/** A MAV_CMD, whichever of COMMAND_LONG and COMMAND_INT carried it. */
export interface Command {
  id: number;
  params: CommandParams;
  targetSystem: number;
  targetComponent: number;
}

/** COMPONENT_ARM_DISARM's param2, to disarm even in flight. */
export const FORCE_DISARM = 21196;

export function commandIn(frame: Frame): Command | undefined {
  const carrier = [common.CommandLong, common.CommandInt].find(({ MSG_ID }) => MSG_ID === frame.messageId);
  if (!carrier) return undefined;
  const sent = decode<common.CommandLong | common.CommandInt>(carrier, frame);
  return {
    id: sent.command,
    params: [
      sent._param1,
      sent._param2,
      sent._param3,
      sent._param4,
      sent._param5,
      sent._param6,
      sent._param7,
    ],
    targetSystem: sent.targetSystem,
    targetComponent: sent.targetComponent,
  };
}
