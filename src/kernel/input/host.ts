import type { HostEvent } from '../../schema/host.js';
import { tellOperators } from '../output/notices.js';
import { beginStopping, failClosed } from '../control/shutdown.js';
import { takeLostState, takePersisted } from '../control/restart.js';
import { record, type Step } from '../step.js';

/** Records the news, so that it can be replayed, and acts on it. */
export function takeHostEvent(step: Step, news: HostEvent): void {
  record(step, { topic: '/host', message: news });
  switch (news.kind) {
    case 'restarted':
      takePersisted(step, news);
      return;
    case 'state_unreadable':
      takeLostState(step);
      return;
    case 'start_lacks':
      step.state.startLacks = news.problem ?? undefined;
      return;
    case 'stopping':
      beginStopping(step);
      return;
    case 'failed':
      failClosed(step);
      return;
    case 'service':
      tellOperators(step, 'critical', news.code, news.message);
      return;
    case 'recorder':
      if (news.problem === null) tellOperators(step, 'info', 'recording_again', 'recording again');
      else
        tellOperators(step, 'critical', 'not_recording', `not recording, ${news.problem}; guarding goes on`);
  }
}
