import { type ErrorBody, type ErrorCode, TabholdError } from '@tabhold/protocol/errors';
import { withoutPasswords } from '@tabhold/protocol/redact';

/** Stderr may hold secrets, so it is only in the answer to a caller. Logs, events and status take `message`. */
export class CommandError extends TabholdError {
  readonly #stderr: string;

  constructor(code: ErrorCode, message: string, stderr: string, options: { fix: string | null; retryable: boolean }) {
    super(code, message, options);
    this.#stderr = stderr.trim();
  }

  /** An error that follows from this one, and shows the same stderr. */
  causing(error: TabholdError): CommandError {
    return new CommandError(error.code, error.message, this.#stderr, error);
  }

  override toJSON(): ErrorBody {
    const quoted = this.#stderr && ` Its stderr:\n${withoutPasswords(this.#stderr)}`;
    return { ...super.toJSON(), message: this.message + quoted };
  }
}
