/** A mistake in what the user gave us. Its message is one line that names the cause; the CLI exits with 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}
