/** A failure, with a `code` for programs and a `message` for people. */
export class HoldfastError extends Error {
  override readonly name = 'HoldfastError';

  constructor(
    /** One of the server's codes, or one of the SDK's own. */
    readonly code: string,
    message: string,
    /** Whether trying again may work. */
    readonly retry = false,
  ) {
    super(message);
  }
}
