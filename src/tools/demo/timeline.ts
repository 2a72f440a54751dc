export type Actor = 'agent' | 'vehicle' | 'fault' | 'guard' | 'human' | 'link';

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

/** ANSI graphic rendition codes. */
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, cyan: 36 };
type Style = keyof typeof STYLES;

const ACTOR_STYLES: Record<Actor, Style> = {
  agent: 'cyan',
  vehicle: 'blue',
  fault: 'red',
  guard: 'yellow',
  human: 'green',
  link: 'dim',
};

/** Prints a flight as it happens, one event a line. Colour is for terminals only. */
export class Timeline {
  readonly #output: Output;
  readonly #coloured: boolean;

  constructor(output: Output) {
    this.#output = output;
    this.#coloured = output.isTTY === true && !process.env.NO_COLOR;
  }

  /** A reader that has gone, as in `baudguard demo | head`, must not end the flight. */
  static onStandardOutput(): Timeline {
    process.stdout.on('error', () => undefined);
    return new Timeline(process.stdout);
  }

  event(timeS: number, actor: Actor, text: string, important = false): void {
    const time = this.#styled(`${timeS.toFixed(1).padStart(6)} s`, 'dim');
    const who = this.#styled(actor.padEnd(7), ACTOR_STYLES[actor]);
    this.line(`${time}  ${who}  ${important ? this.#styled(text, 'bold') : text}`);
  }

  line(text = '', style?: Style): void {
    this.#output.write(`${style ? this.#styled(text, style) : text}\n`);
  }

  #styled(text: string, style: Style): string {
    return this.#coloured ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  }
}
