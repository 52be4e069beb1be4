import type { TabholdError } from '@tabhold/protocol/errors';

/**
 * Decides whether a new endpoint gets another try. Someone is waiting to hear whether it works, so only "not ready yet"
 * is worth one, or a drop in mid-connect, which may have left a keeper's tab.
 */
export function firstTries(
  limitMs: number,
): (error: TabholdError | null, pauseMs: number, hasAnswered: boolean) => boolean {
  let firstFailureAt: number | undefined;
  return (error, pauseMs, hasAnswered) => {
    firstFailureAt ??= performance.now();
    const inTime = performance.now() + pauseMs - firstFailureAt < limitMs;
    const wasCut = hasAnswered && error?.code !== 'unsupported';
    return inTime && (wasCut || error?.code === 'endpoint_not_ready');
  };
}
