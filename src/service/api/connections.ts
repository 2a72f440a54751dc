import type { Socket } from 'node:net';
import type { Role } from '../../schema/api.js';

const MAX_CONNECTIONS = 512;

/** Who loses a connection first when there are too many. To refuse the newest would lock an operator out. */
const FIRST_TO_GO = ['stranger', 'agent', 'operator'] as const;
type Standing = (typeof FIRST_TO_GO)[number];

/** Bounds the open connections, so that they can't use up the descriptors that the links need. */
export class Connections {
  /** Each is in the order of last use. */
  readonly #sockets: Record<Standing, Set<Socket>> = {
    stranger: new Set(),
    agent: new Set(),
    operator: new Set(),
  };

  admit(socket: Socket): void {
    const groups = FIRST_TO_GO.map((standing) => this.#sockets[standing]);
    if (groups.reduce((total, { size }) => total + size, 0) >= MAX_CONNECTIONS) {
      // A newcomer is a stranger until its first request is read, so a few strangers are always let be.
      const [oldest] = groups.find(({ size }) => size >= MAX_CONNECTIONS / 4) ?? [];
      if (oldest) this.#forget(oldest.destroy());
    }
    this.#sockets.stranger.add(socket.once('close', () => this.#forget(socket)));
  }

  usedBy(socket: Socket, role: Role): void {
    if (this.#forget(socket)) this.#sockets[role].add(socket);
  }

  #forget(socket: Socket): boolean {
    return FIRST_TO_GO.some((standing) => this.#sockets[standing].delete(socket));
  }
}
