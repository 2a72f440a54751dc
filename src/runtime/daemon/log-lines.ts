// What the daemon tells a person. Every line has a `code`, for programs.
import type { Logger } from 'pino';
import { formatAddress, isLoopback, type Address } from '../links/address.js';
import type { LinkStatus } from '../links/status.js';
import { fingerprintOf } from '../../record/keys.js';
import type { Notice } from '../../schema/records.js';
import type { PlannedLink } from './link-plan.js';
import type { VehicleKey } from './vehicle-key.js';

const NOTICE_LEVELS = { info: 'info', warning: 'warn', critical: 'error' } as const;

/** Agents and operators come and go as they please. The autopilot should not. */
const STATUS_LEVELS: Record<LinkStatus['code'], 'info' | 'warn' | 'warn_for_autopilot'> = {
  connected: 'info',
  receiving: 'info',
  peer_joined: 'info',
  peer_left: 'info',
  down: 'warn_for_autopilot',
  silent: 'warn_for_autopilot',
  bytes_no_frames: 'warn',
  garbage: 'warn',
  flooding: 'warn',
  frames_dropped: 'warn',
  peer_refused: 'warn',
  peer_ignored: 'warn',
  peer_replaced: 'warn',
};

export function logNotice(logger: Logger, { severity, code, message }: Notice): void {
  logger[NOTICE_LEVELS[severity]]({ code }, message);
}

export function logLinkStatus(logger: Logger, link: PlannedLink, status: LinkStatus): void {
  const rule = STATUS_LEVELS[status.code];
  const warns = rule === 'warn' || (rule === 'warn_for_autopilot' && link.role === 'autopilot');
  const { bytes, frames, garbageBytes, ignoredFrames, droppedFrames } = status.counts;
  logger[warns ? 'warn' : 'info'](
    {
      code: `link_${status.code}`,
      link: link.id,
      bytes,
      frames,
      garbage_bytes: garbageBytes,
      ignored_frames: ignoredFrames,
      dropped_frames: droppedFrames,
    },
    `${link.id}: ${status.message}`,
  );
}

export function logSealing(logger: Logger, { key, publicPath, warnings }: VehicleKey): void {
  const fingerprint = fingerprintOf(key);
  logger.info(
    { code: 'sealing', fingerprint, public_key_path: publicPath },
    `sealing with the key ${fingerprint}${publicPath ? `; its public half is ${publicPath}` : ''}`,
  );
  for (const warning of warnings) logger.warn({ code: 'key_problem' }, warning);
}

interface StartUp {
  links: PlannedLink[];
  addresses: Partial<Record<string, Address>>;
  logPath: string;
  monitor: boolean;
  /** An operator can then resume and kill from the console. */
  servesHttp?: boolean;
}

export function logStartUp(
  logger: Logger,
  { links, addresses, logPath, monitor, servesHttp }: StartUp,
): void {
  const named = links.map(({ id, url }) => {
    const address = addresses[id];
    return address ? `${id} listening on ${formatAddress(address)} (${url})` : `${id} at ${url}`;
  });
  logger.info(
    {
      code: 'started',
      links: links.map(({ id, role, url }) => ({ id, role, url, address: addresses[id] })),
      log_path: logPath,
      monitor,
    },
    `${monitor ? 'monitoring' : 'guarding'}: ${named.join(', ')}; ${logPath ? `recording to ${logPath}` : 'not recording yet'}`,
  );

  if (monitor)
    logger.warn({ code: 'monitor_only' }, 'monitor mode: everything passes, and nothing is enforced');
  if (!servesHttp && !links.some(({ role }) => role === 'operator')) {
    logger.warn(
      { code: 'no_operator_link' },
      'no operator link: nobody can resume or kill through the guard; add --operator URL',
    );
  }
  for (const { id, role } of links) {
    const address = addresses[id];
    if (!address || isLoopback(address.host)) continue;
    logger.warn(
      { code: 'link_exposed', link: id },
      `${id} listens beyond loopback: whoever can reach ${formatAddress(address)} can act as the ${role}`,
    );
  }
}
