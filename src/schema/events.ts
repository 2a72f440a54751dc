import type { HostEvent } from './host.js';
import type { GovernanceInput, LogRecord } from './records.js';
import type { AutopilotName, Sample } from './samples.js';

/** Trust comes from the link that a frame arrives on, never from the ids inside it. */
export type LinkRole = 'autopilot' | 'agent' | 'operator';

export interface LinkName {
  /** Unique in a run: `autopilot`, `agent-1`, `survey`, `operator-1`. `guard` names the guard itself. */
  id: string;
  role: LinkRole;
}

/** What the kernel is told. `timeNs` is a whole number of monotonic nanoseconds since the run began. */
export type KernelEvent =
  /** One whole MAVLink frame from the splitter. Nobody may change `bytes` afterwards. */
  | { type: 'frame'; timeNs: number; link: string; bytes: Uint8Array }
  /** For analysis: a recorded flight begins, or its autopilot restarts. `rotors` is 0 if not known, and `gpsStepS` is how far apart its fixes may be. */
  | { type: 'boot'; timeNs: number; autopilot: AutopilotName; rotors: number; gpsStepS?: number }
  /** For analysis: telemetry that a log reader has decoded. */
  | { type: 'sample'; timeNs: number; sample: Sample }
  /** For analysis: the logger missed everything since the last event, which is no fault of the vehicle's. */
  | { type: 'gap'; timeNs: number }
  /**
   * From the registry, an agent or an operator, who has been authenticated. A proposal is answered on
   * `/flows`, unless its agent is unknown; so is a ruling, unless its flow is not ESCALATED. An order is
   * answered on `/orders`. The last such record of a step is the answer.
   */
  | (GovernanceInput & { timeNs: number })
  | { type: 'host'; timeNs: number; news: HostEvent }
  /** Runs the pending cycle if it is due, and otherwise does nothing. */
  | { type: 'tick'; timeNs: number };

/** What the kernel wants done, in order. */
export type Effect =
  /** `own`: the guard made this frame, and does not merely relay it. */
  | { type: 'send'; link: string; bytes: Uint8Array; own: boolean }
  /** Records on `/notices` are also what a person should be told. */
  | { type: 'record'; record: LogRecord };
