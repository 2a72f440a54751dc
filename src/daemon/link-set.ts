import type { Logger } from 'pino';
import type { Address } from '../links/address.js';
import { openLink, type Link } from '../links/link.js';
import type { LinkStatus } from '../links/status.js';
import { UsageError } from '../schema/usage-error.js';
import type { PlannedLink } from './link-plan.js';
import { logLinkStatus } from './log-lines.js';

/** The open links of a run, by id. */
export class LinkSet {
  readonly addresses: Partial<Record<string, Address>> = {};
  readonly #logger: Logger;
  readonly #links = new Map<string, Link>();
  /** Each link's latest status, held back so that a start that fails prints its one line and no other. */
  #heldStatuses: Map<PlannedLink, LinkStatus> | undefined = new Map();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  /** Opens the autopilot's link last, so that nothing reaches the vehicle from a start that fails. */
  async open(plan: PlannedLink[], onFrame: (link: string, bytes: Uint8Array) => void): Promise<void> {
    const isAutopilot = ({ role }: PlannedLink) => role === 'autopilot';
    for (const planned of [...plan.filter((link) => !isAutopilot(link)), ...plan.filter(isAutopilot)]) {
      const link = await openLink(planned.url, {
        exclusive: isAutopilot(planned),
        onFrame: (bytes) => onFrame(planned.id, bytes),
        onStatus: (status) => this.#report(planned, status),
      }).catch((error: unknown) => {
        throw error instanceof UsageError ? new UsageError(`${planned.id}: ${error.message}`) : error;
      });
      this.#links.set(planned.id, link);
      if (link.address) this.addresses[planned.id] = link.address;
    }
  }

  startLogging(): void {
    const held = this.#heldStatuses ?? [];
    this.#heldStatuses = undefined;
    for (const [link, status] of held) this.#report(link, status);
  }

  send(link: string, bytes: Uint8Array): void {
    this.#links.get(link)?.send(bytes);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#links.values()].map((link) => link.close()));
  }

  #report(link: PlannedLink, status: LinkStatus): void {
    if (this.#heldStatuses) this.#heldStatuses.set(link, status);
    else logLinkStatus(this.#logger, link, status);
  }
}
