// What a ruling would come to, by a dry run of the guard's own check.
import { useEffect, useState } from 'preact/hooks';
import type { Ruling } from '../../../schema/action.js';
import type { Forecast } from '../../../schema/flow.js';
import { reasonWords } from '../../../wording/reason-words.js';
import { type Api, messageOf } from './api.js';

/** Not for each digit that is typed. */
const TYPING_MS = 150;
const PAUSE_MS = 700;
/** Half of what the API allows, which counts a long route as many requests. */
const BYTES_PER_MS = 50;

export interface Outlook {
  /** Of this very ruling. Undefined until the guard has answered. */
  forecast?: Forecast;
  problem?: string;
  /** The last that was checked, so that a drawing does not blink with each key. */
  path: Forecast['path'];
}

/** It asks again and again for as long as there is a ruling, since the vehicle moves. */
export function useOutlook(api: Api, dfid: string, ruling: Ruling | undefined): Outlook {
  const key = JSON.stringify(ruling);
  const [last, setLast] = useState<Outlook & { key?: string }>({ path: [] });
  useEffect(() => {
    if (!ruling) return undefined;
    let isWanted = true;
    async function ask(): Promise<void> {
      const news = await api.call('dryRun', { id: dfid, body: ruling }).then(
        (forecast) => ({ forecast, path: forecast.path }),
        (error: unknown) => ({ problem: messageOf(error), path: [] }),
      );
      if (!isWanted) return;
      setLast({ ...news, key });
      timer = setTimeout(() => void ask(), PAUSE_MS + key.length / BYTES_PER_MS);
    }
    let timer = setTimeout(() => void ask(), TYPING_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [api, dfid, key]);
  return ruling && last.key === key ? last : { path: last.path };
}

/** `problem` comes before any forecast. */
export function OutlookLine({ outlook, problem = outlook.problem }: { outlook: Outlook; problem?: string }) {
  const { forecast } = outlook;
  const [first] = forecast?.reasons.map(reasonWords) ?? [];
  const failure = problem ?? (first && `${first.title}. Expect a refusal. ${first.detail}`);
  const verdict =
    forecast?.state === 'EXECUTING' ? "✓ The guard's check passes, as things are now" : 'Checking…';
  return (
    <p role="status" class={failure === undefined ? 'outlook' : 'outlook failed'}>
      {failure === undefined ? verdict : `✕ ${failure}`}
    </p>
  );
}
