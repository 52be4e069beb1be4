import type { DialStep } from './dial-error.ts';

/** The system repeats a lost SYN after a second, and then ever more seldom. */
const KNOCK_EVERY_MS = 1500;

/**
 * Runs `dial`, and while its TCP handshake is unanswered, also a fresh one every so often, so that a path which returns
 * is found soon. The first keeps its full time, for a link that is only slow. Only the one that connects says anything.
 */
export function knock<Result>(
  signal: AbortSignal,
  dial: (signal: AbortSignal, reached: (step: DialStep) => void) => Promise<Result>,
): Promise<Result> {
  const knocks: AbortController[] = [];
  let timer: NodeJS.Timeout | undefined;
  const keepOnly = (kept?: AbortController): void => {
    clearTimeout(timer);
    for (const other of knocks) if (other !== kept) other.abort();
  };
  return new Promise((resolve, reject) => {
    const start = (): void => {
      const own = new AbortController();
      knocks.splice(1).pop()?.abort();
      knocks.push(own);
      const reached = (step: DialStep): void => {
        if (step === 'lookup') return;
        if (step !== 'tcp') return keepOnly(own);
        clearTimeout(timer);
        timer = setTimeout(start, KNOCK_EVERY_MS);
      };
      dial(AbortSignal.any([signal, own.signal]), reached).then(resolve, (error: unknown) => {
        if (own.signal.aborted) return;
        keepOnly();
        reject(error);
      });
    };
    start();
  });
}
