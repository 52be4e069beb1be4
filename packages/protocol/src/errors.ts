/** Every error code, with the exit code that the CLI gives it. Both are public and never change. */
export const EXIT_CODES = {
  script_error: 1,
  cdp_error: 1,
  cancelled: 1,
  executor_crashed: 1,
  storage_error: 1,
  internal: 1,
  usage: 2,
  bad_endpoint: 2,
  bad_config: 2,
  too_large: 2,
  limit_reached: 2,
  conflict: 2,
  unsupported: 2,
  daemon_unreachable: 3,
  version_mismatch: 3,
  endpoint_unreachable: 3,
  endpoint_not_ready: 3,
  endpoint_forbidden: 3,
  not_cdp: 3,
  browser_unavailable: 3,
  no_chromium: 3,
  no_extension: 3,
  unauthorized: 3,
  session_not_found: 4,
  run_not_found: 4,
  tab_not_found: 4,
  tab_gone: 4,
  browser_gone: 4,
  timeout: 5,
  outcome_unknown: 6,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** Codes after which the same request may succeed unchanged, and is safe to make again. */
const RETRYABLE: ReadonlySet<ErrorCode> = new Set([
  'daemon_unreachable',
  'endpoint_unreachable',
  'endpoint_not_ready',
  'browser_unavailable',
  'no_extension',
]);

export interface ErrorBody {
  code: ErrorCode;
  /** What happened, and whether the action ran. */
  message: string;
  /** The one next step. */
  fix: string | null;
  retryable: boolean;
}

/** A failure that is safe to show: neither its message nor its fix holds a secret. */
export class TabholdError extends Error {
  override readonly name = 'TabholdError';
  readonly code: ErrorCode;
  readonly fix: string | null;
  readonly retryable: boolean;

  constructor(code: ErrorCode, message: string, options: { fix?: string | null; retryable?: boolean } = {}) {
    super(message);
    this.code = code;
    this.fix = options.fix ?? null;
    this.retryable = options.retryable ?? RETRYABLE.has(code);
  }

  static fromBody(body: ErrorBody): TabholdError {
    return new TabholdError(body.code, body.message, body);
  }

  /** Anything that was thrown, as an error with a code. What nobody foresaw is `internal`. */
  static from(thrown: unknown): TabholdError {
    if (thrown instanceof TabholdError) return thrown;
    return new TabholdError('internal', thrown instanceof Error ? thrown.message : String(thrown), {
      fix: 'This is a fault in tabhold. Please report it with the output of `tabhold logs`.',
    });
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, fix: this.fix, retryable: this.retryable };
  }
}
