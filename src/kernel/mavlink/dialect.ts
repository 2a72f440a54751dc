// The package's index loads every dialect and its code generator, so take only the modules we use.
import * as ardupilotmega from 'mavlink-mappings/dist/lib/ardupilotmega.js';
import * as common from 'mavlink-mappings/dist/lib/common.js';
import * as development from 'mavlink-mappings/dist/lib/development.js';
import * as icarous from 'mavlink-mappings/dist/lib/icarous.js';
import * as minimal from 'mavlink-mappings/dist/lib/minimal.js';
import * as standard from 'mavlink-mappings/dist/lib/standard.js';
import * as uavionix from 'mavlink-mappings/dist/lib/uavionix.js';
import type { MessageDefinition } from './definition.js';
import { SUPPLEMENT } from './supplement.js';

export { ardupilotmega, common, minimal, standard };

/** Of the development dialect. */
export const GNSS_INTEGRITY_ID = 441;

export const MESSAGES: ReadonlyMap<number, MessageDefinition> = new Map(
  [minimal, standard, common, ardupilotmega, uavionix, icarous]
    .flatMap((dialect): MessageDefinition[] => Object.values(dialect.REGISTRY))
    .concat(SUPPLEMENT)
    .map((definition) => [definition.MSG_ID, definition]),
);

/** MAV_CMD names by id, without the prefix. */
export const COMMANDS: ReadonlyMap<number, string> = new Map(
  [development.MavCmd, ardupilotmega.MavCmd, common.MavCmd]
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
