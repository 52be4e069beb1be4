import { type ActiveRun, callingRun, outsideRuns, type Step } from './active-run.ts';
import { type Call, interceptCalls, type Send } from './playwright-internals.ts';
import { locateFrames } from './script/locations.ts';

/**
 * These stay in their run's context on Playwright's server side, so that the transport can hold back a function that
 * was still waiting its turn when the run was silenced. Other calls must be left to tidy up after themselves.
 */
const RUNS_SCRIPT_CODE = /^(evaluateExpression|evalOnSelector)/;

/**
 * Makes each call to Playwright a step of the run that made it, which is what lets a run be named, stopped and kept
 * quiet. `forward` takes the calls that may go out.
 */
export function installGate(forward: (call: Call, send: Send, run: ActiveRun | undefined) => Promise<unknown>): void {
  const waitsById = new Map<unknown, () => void>();

  interceptCalls((call, send) => {
    const run = callingRun();
    if (call.method === '__waitInfo__') {
      const { waitId, phase } = call.params;
      if (phase === 'before' && run?.going) {
        const step: Step = { ...nameOf(call, run), abort: async () => [] };
        run.steps.add(step);
        waitsById.set(waitId, () => run.steps.delete(step));
        run.whenSilenced(() => waitsById.delete(waitId));
        if (run.lostBridge) run.halt({ kind: 'lost', error: run.lostBridge });
      } else if (phase === 'after') {
        waitsById.get(waitId)?.();
        waitsById.delete(waitId);
      }
    }
    if (call.method === '__waitInfo__' || call.method === 'updateSubscription') return outsideRuns(() => send(call));
    if (!run) return forward(call, send, run);

    const name = nameOf(call, run);
    if (run.lostBridge) run.halt({ kind: 'lost', error: run.lostBridge });
    if (run.silenced) return never();

    const aborter = new AbortController();
    const signal = call.signal ? AbortSignal.any([call.signal, aborter.signal]) : aborter.signal;
    const go = (): Promise<unknown> => forward({ ...call, signal }, send, run);
    const answer = RUNS_SCRIPT_CODE.test(call.method) ? go() : outsideRuns(go);
    const step: Step = {
      ...name,
      abort: () => {
        aborter.abort(new Error('The run ended.'));
        return answer.then(
          () => [],
          (error: { log?: string[] }) => error.log ?? [],
        );
      },
    };
    run.steps.add(step);
    return answer.finally(() => (run.silenced ? never() : run.steps.delete(step)));
  });
}

function nameOf({ apiName, frames }: Call, run: ActiveRun): Pick<Step, 'name' | 'at'> {
  if (apiName && !run.silenced) run.lastNamed = { name: apiName, at: locateFrames(frames ?? []) };
  return run.lastNamed;
}

/** An error instead would wake `catch` blocks, and turn a loop that retries into one that spins. */
function never(): Promise<never> {
  return new Promise(() => {});
}
