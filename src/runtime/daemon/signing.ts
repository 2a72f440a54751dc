import type { Logger } from 'pino';
import type { Config } from '../../schema/config.js';
import type { LinkName } from '../../schema/events.js';
import { UsageError } from '../../schema/usage-error.js';
import { type Doubt, SigningEdge } from '../signing/edge.js';
import { readSigningKey } from '../signing/key-file.js';

const REPEAT_MS = 10_000;

const DOUBTS: Record<Doubt, string> = {
  unsigned: 'that are not signed; give the sender the key',
  bad_signature: 'that are not signed with our key',
  replayed: 'whose timestamp has been used: replays, or two senders with the same ids',
  too_old: "whose timestamp is over a minute behind: replays, or the sender's clock",
  too_many_senders: 'of a new sender: too many are signing at once',
};

export type Signing = Pick<SigningEdge, 'admits' | 'outgoing'> & { logStartUp(): void };

const KEYLESS: Signing = {
  admits: () => true,
  outgoing: (_link, bytes) => bytes,
  logStartUp: () => undefined,
};

/** Until a key that the config names can be read: no link that must be signed is heard. */
export const withoutKey = ({ signing }: Config): Signing => ({
  ...KEYLESS,
  admits: (link) => !signing.verify.includes(link),
});

/** @throws UsageError if the key can't be read, or `signing.verify` names no link. */
export async function loadSigning(config: Config, links: LinkName[], logger: Logger): Promise<Signing> {
  const { key_file: path, verify } = config.signing;
  if (path === undefined) return KEYLESS;
  const ids = links.map(({ id }) => id);
  const unknown = verify.find((id) => !ids.includes(id));
  if (unknown !== undefined) {
    throw new UsageError(
      `signing.verify: no link is ${JSON.stringify(unknown)}; there are ${ids.join(', ')}`,
    );
  }

  const { secret, exposed } = await readSigningKey(path);
  const onDropped = dropReporter(logger);
  const edge = new SigningEdge({ secret, links, verify, linkId: config.component_id, onDropped });
  return {
    admits: (link, bytes) => edge.admits(link, bytes),
    outgoing: (link, bytes, own) => edge.outgoing(link, bytes, own),
    logStartUp() {
      const verified = verify.join(', ') || 'no link';
      logger.info({ code: 'signing', verify }, `signing with ${path}; all must be signed on ${verified}`);
      if (exposed) logger.warn({ code: 'key_problem' }, `every user can open ${path}; run chmod o= on it`);
    },
  };
}

function dropReporter(logger: Logger): (link: string, doubt: Doubt) => void {
  const tallies: Partial<Record<string, { total: number; toldMs: number }>> = {};
  return (link, doubt) => {
    const tally = (tallies[`${link} ${doubt}`] ??= { total: 0, toldMs: -Infinity });
    tally.total++;
    if (performance.now() - tally.toldMs < REPEAT_MS) return;
    tally.toldMs = performance.now();
    const fields = { code: 'signature_refused', link, cause: doubt, total: tally.total };
    logger.warn(fields, `${link}: dropping frames ${DOUBTS[doubt]}`);
  };
}
