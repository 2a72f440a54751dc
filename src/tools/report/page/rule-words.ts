import type { PropertyName, PropertyReport } from '../../../verify/report.js';

const BAUD = 'While its checks fail, the guard stops the agent and sends only safe commands.';

/** The verifier states these for those who know its terms. */
const CLAIMS: Partial<Record<PropertyName, string>> = {
  'BAUD-v1': BAUD,
  'BAUD-v2': BAUD,
  'ERUR-v1':
    'When all is well the agent may fly, unless a person has the vehicle or the agent is locked out.',
  'MD-v1': 'Failed checks can only lower the trust in the readings, never raise it.',
  'RLB-v1': 'The guard takes no longer to recover from failed checks than it should.',
  'RLB-v2': 'A failed check counts for a fixed number of later checks, no more and no fewer.',
  'FPB-v1': 'The guard distrusted the readings for no more than the allowed share of the time.',
  'EVIDENCE-v1': 'Each conclusion in the record follows from the measurements recorded with it.',
  'COMMAND-v1': 'The agent flies only on trusted readings, and each command is what the record calls it.',
  'GATE-v1':
    "No forbidden command of an agent's reached the autopilot, and every command of an operator's did.",
  'WIRE-v1': 'The guard sent what it recorded, and nothing else.',
  'AUTHORITY-v1': 'The guard gave way whenever a person took over, and made up no takeover or Kill.',
};

export const claimWords = ({ property_version: name, claim }: PropertyReport): string =>
  CLAIMS[name] ?? claim;
