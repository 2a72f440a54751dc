import { takeAdvisoryNews } from '../detection/advisories.js';
import { record, type Step } from '../step.js';
import { sendText } from './notices.js';

/** Call each cycle. Operators and agents get two texts: what is wrong, and what to check. */
export function tellAdvisories(step: Step): void {
  for (const { advisory, hasEnded } of takeAdvisoryNews(step.state.detector.advisories, step.nowS)) {
    const { message, check } = advisory;
    record(step, {
      topic: '/notices',
      message: hasEnded
        ? { severity: 'info', code: 'advisory_ended', message: `advisory over: ${message}`, advisory }
        : { severity: 'warning', code: 'advisory', message: `advisory: ${message}; ${check}`, advisory },
    });
    for (const link of hasEnded ? [] : [...step.links.operator, ...step.links.agent]) {
      for (const text of [message, check.replace(/;.*/, '')]) sendText(step, link, 'warning', text);
    }
  }
}
