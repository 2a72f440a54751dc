import { STATE_FILE_SHAPES } from './generated/state-file-shapes.js';
import { conformed } from './shape.js';
import type { StateFiles } from './state-files.js';

/** Undefined if the parsed JSON is not such a file. */
export const asStateFile = <Name extends keyof StateFiles>(name: Name, json: unknown) =>
  conformed(json, STATE_FILE_SHAPES[name]) as StateFiles[Name] | undefined;
