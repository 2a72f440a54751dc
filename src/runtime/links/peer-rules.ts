// Who is heard on a link, and who gives way. Time is an argument.

export interface PeerFacts {
  readonly connection: { readonly datagramHost?: string };
  readonly joinedAtMs: number;
  readonly frameAtMs: number;
  readonly heartbeats: number;
  readonly beatsAsAutopilot: boolean;
}

/** Two missed heartbeats, from an autopilot that sends nothing else. */
const LIVE_MS = 2000;
const EXPIRY_MS = 10_000;
/** A script often beats once or twice to make itself known, and then only listens. */
const REGULAR_HEARTBEATS = 3;

function isLive(peer: PeerFacts, nowMs: number): boolean {
  return nowMs - peer.frameAtMs < LIVE_MS;
}

/**
 * Whether `sender` becomes the one peer of the autopilot link. Nobody displaces a live autopilot, only an
 * autopilot follows a silent one, and a stray ground station that spoke first cannot keep an autopilot out.
 */
export function takesSeat(sender: PeerFacts, seated: PeerFacts | undefined, nowMs: number): boolean {
  if (!seated) return true;
  if (seated.beatsAsAutopilot) return sender.beatsAsAutopilot && !isLive(seated, nowMs);
  return sender.beatsAsAutopilot || !isLive(seated, nowMs);
}

/**
 * Whether a UDP peer has been restarted on another port: its regular heartbeat stopped, and then its host
 * came back. Silence alone proves nothing, since a listener need never speak twice.
 */
export function hasExpired(peer: PeerFacts, peers: readonly PeerFacts[], nowMs: number): boolean {
  const host = peer.connection.datagramHost;
  return (
    host !== undefined &&
    peer.heartbeats >= REGULAR_HEARTBEATS &&
    nowMs - peer.frameAtMs > EXPIRY_MS &&
    peers.some((other) => other.connection.datagramHost === host && other.joinedAtMs > peer.frameAtMs)
  );
}

/** Whether a peer of a full agent or operator link may lose its place. A TCP peer is known to be there. */
export function mayGiveWay(peer: PeerFacts, nowMs: number): boolean {
  return peer.connection.datagramHost !== undefined && !isLive(peer, nowMs);
}

/** A peer that never sent a frame comes before all others. */
export function longestSilent<T extends PeerFacts>(peers: readonly T[]): T | undefined {
  return peers.reduce<T | undefined>(
    (found, peer) => (found && found.frameAtMs <= peer.frameAtMs ? found : peer),
    undefined,
  );
}
