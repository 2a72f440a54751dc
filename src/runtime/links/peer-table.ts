import { hasExpired, longestSilent, mayGiveWay, takesSeat } from './peer-rules.js';
import { Peer } from './peer.js';
import type { StatusReporter } from './status.js';
import type { Connection, Inlet, Origin } from './transport.js';

export const MAX_PEERS = 16;
const EXPIRY_CHECK_INTERVAL_MS = 1000;

interface PeerTableOptions {
  /** Hear and answer one peer only: the seated one. */
  exclusive: boolean;
  status: StatusReporter;
  onFrame: (frame: Uint8Array) => void;
}

/** The far ends of one link. */
export class PeerTable {
  readonly #options: PeerTableOptions;
  readonly #peers = new Set<Peer>();
  readonly #timer = setInterval(() => this.#expire(), EXPIRY_CHECK_INTERVAL_MS).unref();
  #seated: Peer | undefined;
  #closed = false;

  constructor(options: PeerTableOptions) {
    this.#options = options;
  }

  admit(connection: Connection): Inlet | undefined {
    const { status } = this.#options;
    if (this.#closed || !this.#makeRoom()) {
      status.incident('peer_refused', `refused ${connection.name}: the link has ${MAX_PEERS} peers`);
      return undefined;
    }
    const peer: Peer = new Peer(connection, status, (frame) => this.#hear(peer, frame));
    this.#peers.add(peer);
    status.joined(connection.name, this.#peers.size === 1);
    return {
      receive: (chunk) => {
        if (this.#peers.has(peer)) peer.receive(chunk);
      },
      end: (cause) => {
        if (!this.#peers.has(peer)) return;
        peer.flush();
        this.#remove(peer, cause);
      },
    };
  }

  /** With no peer the frame is gone: nothing waits for a connection. */
  send(frame: Uint8Array, origin: Origin): void {
    if (this.#seated) this.#seated.send(frame, origin);
    // Until someone is seated all are told, since a UDP autopilot speaks only once it is spoken to.
    else for (const peer of this.#peers) peer.send(frame, origin);
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#timer);
    for (const peer of this.#peers) this.#remove(peer, 'the link closed');
  }

  #hear(peer: Peer, frame: Uint8Array): void {
    if (this.#closed) return;
    if (!this.#options.exclusive || peer === this.#seated || this.#trySeat(peer))
      this.#options.onFrame(frame);
  }

  #trySeat(peer: Peer): boolean {
    const { status } = this.#options;
    const name = peer.connection.name;
    const seatedName = this.#seated?.connection.name;
    if (!takesSeat(peer, this.#seated, performance.now())) {
      status.counts.ignoredFrames += 1;
      status.incident('peer_ignored', `ignoring ${name}: this link belongs to ${seatedName ?? 'another'}`);
      return false;
    }
    this.#seated = peer;
    if (seatedName) status.incident('peer_replaced', `now hearing ${name} in place of ${seatedName}`);
    return true;
  }

  #makeRoom(): boolean {
    if (this.#peers.size < MAX_PEERS) return true;
    const nowMs = performance.now();
    // However many strangers crowd an exclusive link, a restarted autopilot must get in.
    const leaver = longestSilent(
      [...this.#peers].filter((peer) =>
        this.#options.exclusive ? peer !== this.#seated : mayGiveWay(peer, nowMs),
      ),
    );
    if (leaver) this.#remove(leaver, 'its place was needed');
    return leaver !== undefined;
  }

  #expire(): void {
    const peers = [...this.#peers];
    const nowMs = performance.now();
    for (const peer of peers) {
      if (peer !== this.#seated && hasExpired(peer, peers, nowMs))
        this.#remove(peer, 'its heartbeat stopped');
    }
  }

  #remove(peer: Peer, cause: string): void {
    this.#peers.delete(peer);
    if (peer === this.#seated) this.#seated = undefined;
    peer.close();
    this.#options.status.left(peer.connection.name, cause, this.#peers.size === 0);
  }
}
