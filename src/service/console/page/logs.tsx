// Flight records and their reports, to download.
import { useEffect, useState } from 'preact/hooks';
import type { LogFile } from '../../../schema/api.js';
import { figure } from '../../../wording/figures.js';
import { type Api, messageOf } from './api.js';
import { dateWords } from './date.js';

/** A browser reads the blob some time after the click. */
const BLOB_KEPT_MS = 60_000;

/** A plain link could not carry the token. */
function save(blob: Blob, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), BLOB_KEPT_MS);
}

function Entry({ api, file }: { api: Api; file: LogFile }) {
  const [fetching, setFetching] = useState<'log' | 'report'>();
  const [problem, setProblem] = useState('');

  async function download(kind: 'log' | 'report'): Promise<void> {
    setFetching(kind);
    setProblem('');
    try {
      const name = kind === 'log' ? file.name : file.name.replace(/\.mcap$/, '.html');
      save(await api.download(kind, file.name), name);
    } catch (error) {
      setProblem(messageOf(error));
    }
    setFetching(undefined);
  }

  const button = (kind: 'log' | 'report', name: string) => (
    <button
      aria-label={`${name} of ${file.name}`}
      disabled={fetching !== undefined}
      onClick={() => void download(kind)}
    >
      {fetching === kind ? 'Wait…' : name}
    </button>
  );
  return (
    <li>
      <span>
        <b>{file.name}</b> {file.recording && <span class="tag">Still recording</span>}
        <small>
          {dateWords(file.modified_at)} · {figure(file.bytes / 1e6, 'MB', 2)}
        </small>
      </span>
      {button('log', 'Record')}
      {button('report', 'Report')}
      <p role="alert" class="problem">
        {problem}
      </p>
    </li>
  );
}

export function Logs({ api }: { api: Api }) {
  const [files, setFiles] = useState<LogFile[]>();
  const [problem, setProblem] = useState('');
  useEffect(() => {
    api.call('logs').then(setFiles, (error: unknown) => setProblem(messageOf(error)));
  }, [api]);
  return (
    <section class="panel list" aria-label="Logs">
      <p class="soft">
        A record is the sealed evidence of a flight. A report is a page about it, for anyone to read.
      </p>
      <p role="alert" class="problem">
        {problem}
      </p>
      <ul class="files">
        {files?.map((file) => (
          <Entry key={file.name} api={api} file={file} />
        ))}
      </ul>
    </section>
  );
}
