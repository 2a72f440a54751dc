import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type YAMLError,
} from 'yaml';
import { UsageError } from '../../schema/usage-error.js';
import { describeIssue, isVersionKey, type Problem, type YamlKind } from './yaml-problem.js';
import { readYamlText } from './yaml-text.js';

/**
 * @param check Finds what the schema cannot.
 * @throws UsageError, as `file:line: what is wrong`.
 */
export async function readYamlFile<T>(
  file: string,
  kind: YamlKind<T>,
  check?: (value: T) => Problem | undefined,
): Promise<T> {
  return readYaml(await readYamlText(file, kind.noun), file, kind, check);
}

/** As `readYamlFile`, for a text that has been read. */
export function readYaml<T>(
  text: string,
  file: string,
  kind: YamlKind<T>,
  check?: (value: T) => Problem | undefined,
): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, stringKeys: true });
  const mistake = (offset: number, message: string) =>
    new UsageError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);

  // In a comment such a byte does no harm.
  visit(document, {
    Scalar(_, { source, range }) {
      if (source?.includes('\ufffd'))
        throw mistake(
          range?.[0] ?? 0,
          `this is not UTF-8, but perhaps Latin-1; save the ${kind.noun} as UTF-8`,
        );
    },
  });
  const syntaxError = document.errors[0] ?? document.warnings[0];
  if (syntaxError) throw mistake(syntaxError.pos[0], describeSyntaxError(syntaxError, text));

  keepAsText(document, kind.textKeys ?? []);
  let settings: unknown;
  try {
    settings = document.toJS();
  } catch (error) {
    // An alias that leads nowhere, or that multiplies without end.
    throw new UsageError(`${file}: ${(error as Error).message}`);
  }
  // A file emptied by a power cut must not quietly put every safety setting back to its default.
  if (settings === null) throw new UsageError(`${file}: the ${kind.noun} is empty; ${kind.ifEmpty}`);

  const refusal = ({ path, message }: Problem) => mistake(offsetOf(document, path), message);
  const result = kind.schema.safeParse(settings, { reportInput: true });
  if (!result.success) throw refusal(describeIssue(firstToFix(result.error.issues), kind));
  const problem = check?.(result.data);
  if (problem) throw refusal(problem);
  return result.data;
}

function keepAsText(document: Document, keys: readonly string[]): void {
  visit(document, {
    Pair(_, { key, value }) {
      const isText = isScalar(key) && keys.includes(String(key.value));
      if (isText && isScalar(value) && value.value !== null) value.value = value.source;
    },
  });
}

/** A newer version explains every other mistake, and a misspelt key explains many. */
function firstToFix<Issue extends { code: string; path: PropertyKey[] }>(issues: Issue[]): Issue {
  const rank = ({ code, path }: Issue) => (isVersionKey(path[0]) ? 0 : code === 'unrecognized_keys' ? 1 : 2);
  return issues.reduce((first, issue) => (rank(issue) < rank(first) ? issue : first));
}

function describeSyntaxError(error: YAMLError, text: string): string {
  if (text.startsWith('```', error.pos[0])) return 'a Markdown fence was pasted in; remove the ``` lines';
  switch (error.code) {
    case 'TAB_AS_INDENT':
      return 'indented with a tab; YAML needs spaces';
    case 'DUPLICATE_KEY':
      return `${/^[^:\n]*/.exec(text.slice(error.pos[0]))?.[0] ?? 'a key'} is set twice; keep one`;
    case 'MULTIPLE_DOCS':
      return 'a second YAML document starts here; keep one';
    default:
      return `not valid YAML: ${error.message}`;
  }
}

/** Where the setting at `path` is written, or else the nearest one around it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    let marker: unknown;
    if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && key.value === step);
      [marker, node] = [pair?.key, pair?.value];
    } else if (isSeq(node)) {
      marker = node = node.items[Number(step)];
    }
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
