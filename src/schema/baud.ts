import type { Config } from './config.js';

/** The default of both autopilots' first telemetry port. */
export const DEFAULT_BAUD_RATE = 57_600;
/** With a start bit and a stop bit. */
export const BITS_PER_BYTE = 10;

/** A serial URL without its scheme. Names under /dev/serial/by-path hold colons, but after their last one comes a dot. */
export function splitSerial(text: string): { path: string; baudText: string | undefined } {
  const [, path = text, baudText] = /^(.*),(.*)$/.exec(text) ?? /^(.*):(\w*)$/.exec(text) ?? [];
  return { path, baudText };
}

/** Of the line to the autopilot, where the config shows that there is one. */
export function baudOf({ autopilot = '', autopilot_baud: baud }: Config): number | undefined {
  const [, serial] = /^(?:serial\w*:|(?=\.{0,2}\/))(.*)$/i.exec(autopilot.trim()) ?? [];
  return (
    baud ?? (serial === undefined ? undefined : Number(splitSerial(serial).baudText ?? DEFAULT_BAUD_RATE))
  );
}
