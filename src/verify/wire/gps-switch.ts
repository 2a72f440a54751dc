// The one setting that the guard may change: whether the autopilot uses its GPS.
import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import type { Cycle } from '../cycle.js';
import type { Packet } from './packet.js';
import type { Scene } from './scene.js';

/** ArduCopter's auxiliary function, and the positions of its switch. */
const [GPS_DISABLE, LOW, HIGH] = [65, 0, 2];
const PX4_PARAMETER = 'EKF2_GPS_CTRL';

function positionIn({ name, command, frame }: Packet): 'off' | 'on' | undefined {
  if (name === 'DO_AUX_FUNCTION' && command?.param(1) === GPS_DISABLE) {
    return command.param(2) === HIGH ? 'off' : command.param(2) === LOW ? 'on' : undefined;
  }
  if (name !== 'PARAM_SET') return undefined;
  const { paramId, paramValue } = decode(common.ParamSet, frame);
  if (paramId !== PX4_PARAMETER) return undefined;
  return paramValue === 0 ? 'off' : 'on';
}

/** Off only with the config's leave, and in a latch that no human has taken over. On at any time. `auto` stores nothing. */
export function isAllowedGpsSwitch({ config }: Scene, { decision }: Cycle, packet: Packet): boolean {
  const mayUse =
    config.frozen_gps === 'switch_off' || (config.frozen_gps === 'auto' && packet.name !== 'PARAM_SET');
  const position = mayUse ? positionIn(packet) : undefined;
  return (
    position === 'on' || (position === 'off' && Boolean(decision?.latch) && decision?.holder === 'agent')
  );
}
