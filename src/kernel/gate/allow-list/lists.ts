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
