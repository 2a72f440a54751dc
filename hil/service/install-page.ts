// The commands of the install page. The trials run these very words, so a page that stops working fails them.
import { readFileSync } from 'node:fs';

export const PAGE = 'docs/raspberry-pi.md';

/** Every command of the page belongs to one step. */
const STEPS = {
  pack: /npm pack/,
  node: /sudo apt install /,
  install: /^(sudo npm install|cd |sudo install|sync)/,
  doctor: /baudguard doctor/,
  monitor: /# monitor: true|systemctl enable/,
  journal: /^journalctl/,
  status: /^baudguard status/,
  calibrate: /baudguard calibrate|profile: /,
  restart: /systemctl restart/,
  enforce: /\^monitor: true/,
  register: /baudguard agents register/,
  token: /baudguard token/,
  resume: /baudguard resume/,
  signingKey: /signing\.key/,
  serialPort: /raspi-config/,
  tunnel: /^ssh /,
};
export type Step = keyof typeof STEPS;
export type InstallPage = Record<Step, string>;

const BLOCK = /^ *```sh\n(.*?)^ *```/gms;
const INLINE = /`((?:sudo|ssh|npm|journalctl|systemctl|baudguard) [^`\n]+)`/g;

/**
 * Each step as a shell script.
 *
 * @throws Error if a command belongs to no step, or a step has no command.
 */
export function readInstallPage(text = readFileSync(PAGE, 'utf8')): InstallPage {
  const commands = [
    ...[...text.matchAll(BLOCK)].flatMap(([, block = '']) => block.split('\n')),
    ...[...text.matchAll(INLINE)].map(([, command = '']) => command),
  ]
    .map((line) => line.trim())
    .filter(Boolean);
  const stray = commands.find((command) => !Object.values(STEPS).some((step) => step.test(command)));
  if (stray !== undefined) throw new Error(`${PAGE}: no step of hil/service runs "${stray}"`);
  const scripts = Object.entries(STEPS).map(([name, step]) => {
    const own = new Set(commands.filter((command) => step.test(command)));
    if (own.size === 0) throw new Error(`${PAGE} has no command for the step "${name}" of hil/service`);
    return [name, [...own].join('\n')];
  });
  return Object.fromEntries(scripts) as InstallPage;
}
