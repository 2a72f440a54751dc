import { decode } from '../../kernel/mavlink/codec.js';
import { CMD, standard } from '../../kernel/mavlink/dialect.js';
import type { Autopilot } from '../../kernel/vehicle/autopilot.js';
import { askEach, type Conversation } from './conversation.js';
import { type Finding, warning } from './report.js';

type Version = readonly [major: number, minor: number, patch: number];

/** Undefined if the autopilot does not say. */
export async function readVersion(conversation: Conversation): Promise<Version | undefined> {
  let packed = 0;
  const stop = conversation.listen((frame) => {
    if (frame.messageId === standard.AutopilotVersion.MSG_ID)
      packed = decode(standard.AutopilotVersion, frame).flightSwVersion;
  });
  await askEach(
    [standard.AutopilotVersion.MSG_ID],
    (id) => conversation.command(CMD.REQUEST_MESSAGE, id),
    () => packed !== 0,
  );
  stop();
  return packed === 0 ? undefined : [packed >>> 24, (packed >> 16) & 0xff, (packed >> 8) & 0xff];
}

export const checkedRange = ({ title, checkedVersions: { oldest, newest } }: Autopilot): string =>
  `${title} ${oldest.join('.')} to ${newest.join('.')}`;

const rank = ([major = 0, minor = 0]: readonly number[]) => major * 256 + minor;

export function judgeVersion(autopilot: Autopilot, version: Version | undefined): Finding[] {
  const { oldest, newest } = autopilot.checkedVersions;
  if (version && rank(version) >= rank(oldest) && rank(version) <= rank(newest)) return [];
  const what = version ? `this is version ${version.join('.')}` : 'the autopilot does not say its version';
  const message = `${what}: the guard's parameter names, units and allow-list were checked against ${checkedRange(autopilot)}`;
  return [warning('version_unchecked', message, 'use one of those, or first fly this one in simulation')];
}
