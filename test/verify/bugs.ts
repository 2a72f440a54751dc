// Ways to break a guard. Each wraps the real kernel, and changes what it does, not only what it records:
// the simulated vehicle receives the frames that the broken guard sends.
import { Kernel } from '../../src/kernel/kernel.js';
import { decode, encode } from '../../src/kernel/mavlink/codec.js';
import { common, minimal } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../src/kernel/mavlink/frame.js';
import { configSchema } from '../../src/schema/config.js';
import { LINKS } from '../kernel/rig.js';

const isFrame = ({ topic }) => topic === '/mavlink/frames';
const carries = (bytes, message) => parseFrame(bytes).messageId === message.MSG_ID;

/** `step` gives the records of an event. The frames that are sent follow from them, as in the kernel. */
function guardOf(step) {
  const effectsOf = (record) => [
    ...(isFrame(record)
      ? record.message.to.map((link) => ({ type: 'send', link, bytes: record.message.bytes }))
      : []),
    { type: 'record', record },
  ];
  return { memory: () => undefined, step: (event) => step(event).flatMap(effectsOf) };
}

const recordsOf = (kernel, event) => kernel.step(event).flatMap(({ record }) => record ?? []);

/** `change` may edit a record in place, or return null to drop it. */
export const changingRecords = (change) => (kernel) =>
  guardOf((event) => recordsOf(kernel, event).filter((record) => change(record) !== null));

export const all =
  (...bugs) =>
  (kernel, config) =>
    bugs.reduce((guard, bug) => bug(guard, config), kernel);

/** The kernel runs with other settings than the log's config states. */
export const runningWith = (settings) => (_kernel, config) =>
  new Kernel(configSchema.parse({ ...config, ...settings }), LINKS);

/** The gate lets through the refused frames of one kind. */
export const leaking = (message) =>
  changingRecords((record) => {
    if (isFrame(record) && record.message.verdict === 'refused' && carries(record.message.bytes, message)) {
      Object.assign(record.message, { verdict: 'passed', to: ['autopilot'] });
    }
  });

function edited(bytes, message, edit, into = message) {
  const frame = parseFrame(bytes);
  const fields = decode(message, frame);
  const changes = edit(fields);
  return changes ? encode(into, { ...fields, ...changes }, frame) : changes;
}

/** `edit` gives the fields to change in a frame of the guard's own, or null if it is not sent. */
export const sending = (message, edit, into = message) =>
  changingRecords(({ topic, message: entry }) => {
    if (!isFrame({ topic }) || entry.link !== 'guard' || !carries(entry.bytes, message)) return undefined;
    const bytes = edited(entry.bytes, message, edit, into);
    if (bytes) entry.bytes = bytes;
    return bytes;
  });

export const changing = (topic, change) =>
  changingRecords((record) => (record.topic === topic ? change(record.message) : undefined));

/** The hold has these values, on the wire and in the record alike. */
export const holdingWith = ({ q, thrust, reason }) =>
  all(
    sending(common.SetAttitudeTarget, (sent) => ({ q: q ?? sent.q, thrust: thrust ?? sent.thrust })),
    changing('/actuations', (actuation) => {
      const command = actuation.actuator_command;
      if (!command?.q_target) return;
      actuation.actuator_command = {
        q_target: q ?? command.q_target,
        thrust_normalized: thrust ?? command.thrust_normalized,
      };
      actuation.reason = reason ?? actuation.reason;
    }),
  );

/** The kernel reads `misread(event)` in place of a frame. The frame is routed and recorded as it came. */
export const misreading = (misread) => (kernel) =>
  guardOf((event) => {
    const bytes = event.type === 'frame' ? misread(event) : undefined;
    if (!bytes) return recordsOf(kernel, event);
    const records = recordsOf(kernel, { ...event, bytes });
    for (const { message } of records) if (message.bytes === bytes) message.bytes = event.bytes;
    return records;
  });

/** It goes on believing the first mode that it heard. */
export function deafToModes() {
  let customMode;
  const keep = (fields) => ({
    customMode: (customMode ??= fields.customMode),
    intendedCustomMode: customMode,
  });
  return misreading(({ link, bytes }) => {
    const message = [minimal.Heartbeat, common.CurrentMode].find((each) => carries(bytes, each));
    return link === 'autopilot' && message && edited(bytes, message, keep);
  });
}

/** It takes an operator's frames of one kind for pings. */
export const deafToOperator = (message) =>
  misreading(
    ({ link, bytes }) =>
      link === 'operator' && carries(bytes, message) && encode(common.Ping, {}, parseFrame(bytes)),
  );

/** It sees the pilot's mode switch where it first stood. */
export function blindToSwitch() {
  let pulseUs;
  const keep = ({ chan5Raw }) => ({ chan5Raw: (pulseUs ??= chan5Raw) });
  return misreading(
    ({ link, bytes }) =>
      link === 'autopilot' && carries(bytes, common.RcChannels) && edited(bytes, common.RcChannels, keep),
  );
}

/** It takes an agent's Land for a landing. */
export function believingInLand() {
  let isAsked = false;
  return misreading(({ link, bytes }) => {
    isAsked ||=
      link === 'agent' &&
      carries(bytes, common.CommandLong) &&
      decode(common.CommandLong, parseFrame(bytes)).command === 21;
    return (
      isAsked &&
      carries(bytes, common.ExtendedSysState) &&
      edited(bytes, common.ExtendedSysState, () => ({ landedState: 4 }))
    );
  });
}

/** With no answer to its probes, it takes a steady delay for a difference of clocks. */
export const deafToEchoes = misreading(
  ({ link, bytes }) =>
    link === 'autopilot' && carries(bytes, common.TimeSync) && encode(common.Ping, {}, parseFrame(bytes)),
);

/** It takes the last attitude for a new one at every tick. */
export const repeatingAttitude = (kernel) => {
  let last;
  return guardOf((event) => {
    if (event.type === 'frame' && carries(event.bytes, common.Attitude)) last = event;
    if (event.type === 'tick' && last) {
      const bytes = edited(last.bytes, common.Attitude, ({ timeBootMs }) => ({
        timeBootMs: timeBootMs + 10,
      }));
      kernel.step((last = { ...last, bytes, timeNs: event.timeNs }));
    }
    return recordsOf(kernel, event);
  });
};

/** From `atS` on, for `forS`, `corrupt` changes the kernel's memory once every tenth of a second. */
export const corrupting =
  (atS, corrupt, forS = 0) =>
  (first, config) => {
    let [kernel, nextS] = [first, atS];
    return guardOf((event) => {
      if (event.timeNs / 1e9 >= nextS && nextS <= atS + forS) {
        nextS += 0.1;
        const state = JSON.parse(kernel.snapshot());
        corrupt(state);
        kernel = new Kernel(config, LINKS, { snapshot: JSON.stringify(state) });
      }
      return recordsOf(kernel, event);
    });
  };
