/** One MCAP message, as it is stored. */
export interface LogMessage {
  topic: string;
  timeNs: bigint;
  data: Buffer;
}
