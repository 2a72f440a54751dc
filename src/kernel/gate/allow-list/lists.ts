// Names, units and both lists were checked against the source of PX4 1.14.0, 1.15.4, 1.16.1 and 1.17.0-beta1, and of
// ArduCopter's main branch where 4.4, 4.5 and 4.6 left it and in October 2025. ArduCopter 4.7's WP_SPD, WP_SPD_UP,
// WP_SPD_DN and MAV_GCS_SYSID_HI are from its documentation and its users' code, and have not been flown.
import type { AutopilotName } from '../../../schema/samples.js';
import type { AllowList } from './allow-list.js';
import { ardupilotList } from './ardupilot.js';
import { px4List } from './px4.js';

const LISTS: Readonly<Record<AutopilotName, readonly AllowList[]>> = {
  px4: [px4List],
  ardupilot: [ardupilotList],
};
const BOTH = [px4List, ardupilotList];

/** Until the autopilot has been found, a frame must suit either. */
export const allowListsFor = (autopilot: AutopilotName | undefined): readonly AllowList[] =>
  autopilot ? LISTS[autopilot] : BOTH;
