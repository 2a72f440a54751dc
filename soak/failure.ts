/** A rule was broken. Two failures of one `rule` are taken for the same bug while a flight is shrunk. */
export class Failure extends Error {
  readonly rule: string;

  constructor(rule: string, detail: string) {
    super(`${rule}: ${detail}`);
    this.rule = rule;
  }
}
