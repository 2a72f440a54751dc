import type { Track } from '../flight/track.js';
import type { Installation, Setup } from './firmware.js';

/** What firmware needs for a flight in real time. */
export interface Launch extends Installation {
  readonly setup: Setup;
  /** The UDP port to which the autopilot's companion link sends. */
  readonly companionPort: number;
  readonly track: Track;
}
