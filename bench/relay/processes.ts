// What Linux tells of a process and its descendants.
import { readdirSync, readFileSync } from 'node:fs';

const proc = (pid: number, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const threadsOf = (pid: number) => readdirSync(`/proc/${pid}/task`);
const mbIn = (text: string, field: string) =>
  (Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(text)?.[1]) * 1024) / 1e6;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The process comes first. */
export function familyOf(pid: number): number[] {
  const parents = readdirSync('/proc').flatMap((name) => {
    try {
      return [[Number(name), Number(proc(Number(name), 'stat').split(') ').at(-1)?.split(' ')[1])] as const];
    } catch {
      return [];
    }
  });
  const family = [pid];
  for (const member of family) for (const [each, parent] of parents) if (parent === member) family.push(each);
  return family;
}

export const commandOf = (pid: number): string => proc(pid, 'cmdline');

/** Of all its threads. */
export const cpuS = (pid: number): number =>
  sum(threadsOf(pid).map((thread) => parseInt(proc(pid, `task/${thread}/schedstat`)))) / 1e9;

export const residentMb = (pid: number): number => mbIn(proc(pid, 'status'), 'VmRSS');

/** Its own pages, and those of files. Linux may take the second back at any time, which would hide growth. */
export function residentPartsMb(pid: number): { anonymousMb: number; filesMb: number } {
  const status = proc(pid, 'status');
  return { anonymousMb: mbIn(status, 'RssAnon'), filesMb: mbIn(status, 'RssFile') };
}

export const peakMb = (pid: number): number => mbIn(proc(pid, 'status'), 'VmHWM');

/** The pages of a file that several of them map, such as Node's own code, are in memory once. */
export function residentTogetherMb(pids: number[]): number {
  const filesMb = new Map<string, number>();
  let ownMb = 0;
  for (const mapping of pids.flatMap((pid) => proc(pid, 'smaps').split(/^(?=[\da-f]+-)/m))) {
    const [, , offset, device, inode] = mapping.split(/\s+/, 5);
    const [key, anonymousMb] = [`${device} ${inode} ${offset}`, mbIn(mapping, 'Anonymous')];
    ownMb += anonymousMb;
    filesMb.set(key, Math.max(filesMb.get(key) ?? 0, mbIn(mapping, 'Rss') - anonymousMb));
  }
  return ownMb + sum([...filesMb.values()]);
}
