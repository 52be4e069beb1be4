import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import type { FromExecutor, RunSpec, ToExecutor } from '@tabhold/protocol/executor/control';

export type StopReason = 'timeout' | 'cancelled';

export type ToRunner =
  | Extract<ToExecutor, { type: 'start' | 'drained' | 'handedBack' | 'link' }>
  | { type: 'stop'; runId: string; reason: StopReason }
  | { type: 'keepState' };

export type FromRunner =
  | Exclude<FromExecutor, { type: 'hello' | 'pong' | 'exiting' }>
  | { type: 'started'; runId: string }
  | { type: 'stateKept'; failed: boolean }
  /** The main thread waits on `flushed`, as its exit would take unsent output with it. */
  | { type: 'exiting'; cause: string; flushed: Int32Array };

/** The global that the watchdog calls on the paused main thread, just before it ends what runs there. */
export const BEFORE_TERMINATION = 'tabhold.beforeTermination';

/** Whether a stack frame's file is a script or a library of the user's, rather than Node, Playwright or this one. */
export function isUsersCode(file: string): boolean {
  const path = file.replaceAll('\\', '/');
  const ours = path.endsWith(__filename.replaceAll('\\', '/')) || /\/(playwright-core|esbuild)\//.test(path);
  return !ours && !path.startsWith('node:');
}

/** `step` completes "The run was cancelled …", and `details` are further lines. */
export function stopError(reason: StopReason, spec: RunSpec, step: string, details: string[]): TabholdError {
  const what = reason === 'timeout' ? `passed its deadline of ${formatDuration(spec.timeoutMs)}` : 'was cancelled';
  const fix =
    reason === 'timeout'
      ? 'Look at the page with `tabhold snapshot`. If it is only slow, allow more time with --timeout.'
      : null;
  return new TabholdError(reason, [`The run ${what} ${step}.`, ...details].join('\n'), { fix });
}
