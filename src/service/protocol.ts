// What the guard's process and the service's say to each other.
import type { Greeting } from '../runtime/threads/start.js';
import type { OrderResult } from '../schema/action.js';
import type { ApiFlow } from '../schema/api.js';
import type { HttpSetup } from './api/protocol.js';
import type { Access } from './ledger/protocol.js';

export type Service = 'ledger' | 'api';

/** What the guard knows and a new process can't read from the ledger. The first is told little but the id. */
export interface Handover {
  runId: string;
  /** This run's that are open, and those whose end may not be on the disk. */
  flows: ApiFlow[];
  orders: OrderResult[];
  /** As it last was, so that Stop and Kill need not wait for a ledger that is locked or stalled. */
  access: Access | undefined;
  hasRegistry: boolean;
}

export interface ServiceSetup {
  stateDir: string | undefined;
  hadLedger: boolean;
  http: HttpSetup | undefined;
  handover: Handover;
}

/** A message of one service's `Peer`. Both services share one channel, so their messages keep their order. */
interface Envelope {
  type: 'peer';
  service: Service;
  message: unknown;
}

export type ToService =
  | Envelope
  | { type: 'start'; setup: ServiceSetup }
  | { type: 'hang_up'; service: Service }
  | { type: 'ping' | 'end' };

export type FromService =
  | Envelope
  | { type: 'pong' }
  | { type: 'greeting'; service: Service; greeting: Greeting }
  /** That service is gone, and the process ends soon. */
  | { type: 'fault'; service: Service; error: Error };
