// What misbehaves while the autopilot copes, and what to check.
import { sentence } from '../../../wording/words.js';
import type { Advisory } from '../../../schema/records.js';

export function Advisories({ advisories }: { advisories: Advisory[] }) {
  return (
    <div role="log" aria-label="Advisories">
      {advisories.map(({ channel, message, check }) => (
        <p key={channel} class="advisory">
          <b>Advisory: {message}.</b> {sentence(check)} The flight goes on.
        </p>
      ))}
    </div>
  );
}
