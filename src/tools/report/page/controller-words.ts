import type { Controller } from '../control.js';

export const CONTROLLER_WORDS: Record<Controller, { name: string; means: string }> = {
  agent: { name: 'Agent', means: 'The software was free to fly.' },
  guard: { name: 'Guard', means: 'It kept the agent from flying.' },
  unguarded: { name: 'Guard would have stepped in', means: 'It did not: the flight went on.' },
  pilot: { name: 'Pilot', means: 'A person, by remote control.' },
  operator: { name: 'Operator', means: 'A person, at a ground station.' },
  failsafe: { name: 'Autopilot failsafe', means: "The autopilot's own emergency action." },
  someone: { name: 'Pilot or software', means: 'An analysis cannot tell which.' },
  starting: { name: 'Guard still starting', means: 'It was waiting for readings.' },
  unheard: { name: 'Not known', means: 'Telemetry from the vehicle had stopped.' },
  nobody: { name: 'Nobody', means: 'The motors were off.' },
  missing: { name: 'Not recorded', means: 'The record has a hole here.' },
};
