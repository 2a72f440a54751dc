import type { Address } from '../links/address.js';
import { openLink, type Link } from '../links/link.js';
import type { LinkStatus } from '../links/status.js';
import type { Origin } from '../links/transport.js';
import type { LinkHealth } from '../../schema/health.js';
import { UsageError } from '../../schema/usage-error.js';
import { FloodLimit } from './flood-limit.js';
import type { PlannedLink } from './link-plan.js';
import type { StartUp } from './start-up.js';

interface LinkSetEvents {
  onFrame: (link: string, bytes: Uint8Array) => void;
  onStatus: (link: PlannedLink, status: LinkStatus) => void;
  isRecorderBehind: () => boolean;
}

/** The open links of a run, by id. */
export class LinkSet {
  readonly addresses: Partial<Record<string, Address>> = {};
  readonly #links = new Map<string, Link>();
  #isClosed = false;

  /**
   * Opens the autopilot's link last, so that nothing reaches the vehicle from a start that fails. Without that
   * one there is nothing to guard, so it alone can end a start in flight.
   */
  async open(plan: PlannedLink[], startUp: StartUp, events: LinkSetEvents): Promise<void> {
    for (const planned of plan.filter(({ role }) => role !== 'autopilot')) {
      const attempt = () => this.#open(planned, events);
      await startUp.need('link_problem', attempt, { name: `link ${planned.id}`, onLate: () => undefined });
    }
    for (const planned of plan.filter(({ role }) => role === 'autopilot')) await this.#open(planned, events);
  }

  send(link: string, bytes: Uint8Array, origin: Origin): void {
    this.#links.get(link)?.send(bytes, origin);
  }

  health(plan: PlannedLink[]): LinkHealth[] {
    return plan.flatMap(({ id, role }) => {
      const link = this.#links.get(id);
      return link ? { id, role, ...link.health() } : [];
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#links.values()].map((link) => link.close()));
  }

  async #open(planned: PlannedLink, { onFrame, onStatus, isRecorderBehind }: LinkSetEvents): Promise<void> {
    const floodLimit = planned.role === 'agent' ? new FloodLimit() : undefined;
    const link = await openLink(planned.url, {
      exclusive: planned.role === 'autopilot',
      admits: floodLimit && (() => floodLimit.admits(isRecorderBehind())),
      onFrame: (bytes) => onFrame(planned.id, bytes),
      onStatus: (status) => onStatus(planned, status),
    }).catch((error: unknown) => {
      throw error instanceof UsageError ? new UsageError(`${planned.id}: ${error.message}`) : error;
    });
    this.#links.set(planned.id, link);
    if (link.address) this.addresses[planned.id] = link.address;
    if (this.#isClosed) await link.close();
  }
}
