// The messages, commands and enums of MAVLink, from the tables that the build makes.
import type { Message } from './definition.js';
import * as ardupilotmega from './generated/ardupilotmega.js';
import * as common from './generated/common.js';
import * as minimal from './generated/minimal.js';
import { DEVELOPMENT_COMMANDS, OTHER_MESSAGES } from './generated/others.js';
import * as standard from './generated/standard.js';

export { ardupilotmega, common, minimal, standard };

/** Of the development dialect. */
export const GNSS_INTEGRITY_ID = 441;

export const MESSAGES: ReadonlyMap<number, Message<object>> = new Map(
  [minimal.ALL, standard.ALL, common.ALL, ardupilotmega.ALL, OTHER_MESSAGES]
    .flat()
    .map((message) => [message.MSG_ID, message]),
);

/** MAV_CMD names by id, without the prefix. */
export const COMMANDS: ReadonlyMap<number, string> = new Map(
  [DEVELOPMENT_COMMANDS, ardupilotmega.MavCmd, common.MavCmd]
    .flatMap((commands) => Object.entries<string | number>(commands))
    .flatMap(([name, id]) => (typeof id === 'number' ? [[id, name] as const] : [])),
);

function idsIn(names: Iterable<readonly [number, string]>): (list: string) => ReadonlySet<number> {
  const ids = new Map(Array.from(names, ([id, name]) => [name, id]));
  const idOf = (name: string) => {
    const id = ids.get(name);
    if (id === undefined) throw new Error(`${name} is not in the dialect`);
    return id;
  };
  return (list) => new Set(list.split(/\s+/).map(idOf));
}

/** The ids of a list of names, with white space between them. */
export const messageIds = idsIn(Array.from(MESSAGES, ([id, { MSG_NAME }]) => [id, MSG_NAME] as const));
export const commandIds = idsIn(COMMANDS);

/** MAV_CMD ids by name, as plain numbers: an id on the wire need not be in the enum. */
export const CMD: Readonly<Record<keyof typeof common.MavCmd, number>> = common.MavCmd;
export const RESULT: Readonly<Record<keyof typeof common.MavResult, number>> = common.MavResult;
