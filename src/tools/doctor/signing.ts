import type { Frame } from '../../kernel/mavlink/frame.js';
import { stampOf } from '../../runtime/signing/signature.js';
import { error, type Finding, warning } from './report.js';

interface SigningFacts {
  heartbeat: Frame;
  secret: Uint8Array | undefined;
  /** The config demands signatures on the autopilot's link. */
  verified: boolean;
  answered: boolean;
}

/** An autopilot may sign and still take unsigned frames, as ArduCopter does on USB. */
export function judgeSigning({ heartbeat, secret, verified, answered }: SigningFacts): Finding | undefined {
  const finding = answered && !verified ? warning : error;
  if (!heartbeat.signed) {
    if (!secret) return undefined;
    return (verified ? error : warning)(
      'autopilot_unsigned',
      `the guard has a signing key, but the autopilot does not sign${verified ? ', so the guard would drop its telemetry' : ''}`,
      'give ArduCopter the key from a ground station; PX4 v1.16 cannot sign, so leave autopilot out of signing.verify',
    );
  }
  if (secret && stampOf(secret, heartbeat)) return undefined;
  const fix = "put the autopilot's key in a file, and name it in signing.key_file (docs/raspberry-pi.md)";
  return secret
    ? finding('signing_key_wrong', "the autopilot signs with another key than the guard's", fix)
    : finding('signing_key_missing', 'the autopilot signs its frames, and the guard has no key', fix);
}
