import type { Intercept, PlaywrightCall, Send } from '@tabhold/playwright/internals';
import { type ActiveRun, callingRun, outsideRuns, type Step } from './active-run.ts';
import { locateFrames } from './script/locations.ts';

/**
 * Makes each call to Playwright a step of the run that made it, which is what lets a run be named, stopped and kept
 * quiet. `forward` takes the calls that may go out.
 */
export function createGate(
  forward: (call: PlaywrightCall, send: Send, run?: ActiveRun) => Promise<unknown>,
): Intercept {
  const waitsById = new Map<unknown, () => void>();

  return (call, send) => {
    const run = callingRun();
    if (call.method === '__waitInfo__') {
      const { waitId, phase } = call.params;
      if (phase === 'before' && run?.going) {
        // Playwright never ends the wait of a silenced run, and `why` would go on naming it.
        const ending = { ...call, params: { waitId, phase: 'after' } };
        run.whenSilenced(() => waitsById.delete(waitId) && send(ending).catch(() => {}));
        waitsById.set(waitId, run.begin({ ...nameOf(call, run) }));
      } else if (phase === 'after') {
        waitsById.get(waitId)?.();
        waitsById.delete(waitId);
      }
    }
    if (isHousekeeping(call)) return outsideRuns(() => send(call));
    if (!run) return forward(call, send, run);

    const name = nameOf(call, run);
    if (run.lostBridge) run.halt({ kind: 'lost', error: run.lostBridge });
    if (run.silenced) return never();

    const aborter = new AbortController();
    const signal = call.signal ? AbortSignal.any([call.signal, aborter.signal]) : aborter.signal;
    const answer = forward({ ...call, signal }, send, run);
    const abort = (): Promise<string[]> => {
      aborter.abort(new Error('The run ended.'));
      return answer.then(() => []).catch((error: { log?: string[] }) => error.log ?? []);
    };
    const end = run.begin({ ...name, abort });
    return answer.finally(() => (run.silenced ? never() : end()));
  };
}

/** Playwright makes these by itself, and awaits none. */
function isHousekeeping({ type, method }: PlaywrightCall): boolean {
  return method === '__waitInfo__' || method === 'updateSubscription' || (type === 'Stream' && method === 'close');
}

function nameOf({ apiName, frames }: PlaywrightCall, run: ActiveRun): Pick<Step, 'name' | 'at'> {
  if (apiName && !run.silenced) run.lastNamed = { name: apiName, at: locateFrames(frames ?? []) };
  return run.lastNamed;
}

/** A silenced run's calls never settle. A rejection would wake `catch` blocks, and turn a loop that retries into one that spins. */
function never(): Promise<never> {
  return new Promise(() => {});
}
