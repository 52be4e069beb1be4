// A run belongs to the daemon, not to this connection: after a cut, ask again from where the output stopped.

import { formatBytes } from '@tabhold/protocol/amounts';
import type { Run, RunEvent, StartRun } from '@tabhold/protocol/api/runs';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Api, LARGE_BYTES, sessionPath } from '../api.ts';
import { type ApiRequest, Disconnected } from '../exchange.ts';
import { watchLink } from '../status-watch.ts';
import { type Wait, waitingFor } from '../wait.ts';

export interface RunWatcher {
  onOutput?(text: string): void;
  onAccepted?(run: string): void;
  onNotice?(message: string): void;
  /** Stops following the run, which goes on. */
  leave?: AbortSignal;
  /** Cancels the run, which is then still followed to its end. */
  cancel?: AbortSignal;
}

const FIND_TIMEOUT_MS = 5000;
/** The daemon writes a line at least every five seconds. */
const SILENCE_MS = 20_000;
/** A local daemon is back within seconds or was stopped on purpose. A network may take as long as the default `grace`. */
const PATIENCE_MS = { local: 15_000, remote: 600_000 };

/** A wrong locator fails soon, unless the user has said how long the run may take. */
export function limitsOf(timeoutMs: number | undefined): Pick<StartRun, 'timeoutMs' | 'findTimeoutMs'> {
  return timeoutMs === undefined ? { findTimeoutMs: FIND_TIMEOUT_MS } : { timeoutMs };
}

export function runPath(run: string, rest = ''): string {
  return `/v1/runs/${encodeURIComponent(run)}${rest}`;
}

export function patienceOf(api: Api): number {
  return api.local ? PATIENCE_MS.local : PATIENCE_MS.remote;
}

/** The same request id goes with every repeat, by which the daemon knows a script that it has already taken. */
function startRequest(session: string | undefined, run: StartRun): ApiRequest {
  // Unique, not secret: loading `node:crypto` would cost every `exec` a few milliseconds.
  const requestId = [Date.now(), process.pid, Math.random(), Math.random()].map((part) => part.toString(36)).join('-');
  const waitingFor =
    run.code.length < LARGE_BYTES ? undefined : `Sending the script (${formatBytes(Buffer.byteLength(run.code))})`;
  return { method: 'POST', path: sessionPath(session, '/runs'), body: { ...run, requestId }, waitingFor };
}

export function detachRun(api: Api, session: string | undefined, run: StartRun): Promise<Run> {
  const request = startRequest(session, { ...run, detach: true });
  return api.call({ ...request, repeatable: true, patienceMs: patienceOf(api), silenceMs: SILENCE_MS });
}

export function executeRun(api: Api, session: string | undefined, run: StartRun, watcher: RunWatcher): Promise<Run> {
  return follow(api, startRequest(session, run), watcher);
}

export function awaitRun(api: Api, session: string | undefined, run: string, watcher: RunWatcher): Promise<Run> {
  return follow(api, { method: 'GET', path: runPath(run, '/events'), query: { session } }, watcher);
}

export function cancelRun(api: Api, session: string | undefined, run: string): Promise<Run> {
  return api.call({
    method: 'POST',
    path: runPath(run, '/cancel'),
    query: { session },
    repeatable: true,
    patienceMs: patienceOf(api),
    waitingFor: 'Waiting for the script to stop',
  });
}

function follow(
  api: Api,
  first: ApiRequest,
  { onOutput, onAccepted, onNotice, cancel, leave }: RunWatcher,
): Promise<Run> {
  let id: string | undefined;
  let offset = 0;
  let output = '';
  let tries = 0;
  const sendCancel = (): void => {
    // A failure here is ignored: the run's stream reports the outcome, or that the daemon is out of reach.
    if (id !== undefined) cancelRun(api, undefined, id).catch(() => {});
  };

  function nextRequest(resuming: boolean): ApiRequest {
    if (id !== undefined)
      return { method: 'GET', path: runPath(id, '/events'), query: { offset }, silenceMs: SILENCE_MS };
    const beforeSend = (): void => {
      if (cancel?.aborted) throw resuming ? lost(id, 'the command was cancelled') : notStarted();
    };
    // A large script can sit in the kernel's send buffer for longer than any fixed limit, so each try allows more.
    return { ...first, beforeSend, silenceMs: SILENCE_MS * ++tries };
  }

  async function attempt(resuming: boolean, progressed: () => void, wait: Wait): Promise<Run> {
    for await (const event of await api.lines<RunEvent>({ ...nextRequest(resuming), signal: leave }, resuming, wait)) {
      progressed();
      if (event.type === 'finished') return { ...event.run, output };
      if (event.type === 'notice') {
        wait.update(event.message || `Waiting for run ${id}`);
        onNotice?.(event.message);
      }
      if (event.type === 'accepted') {
        const isNews = id === undefined;
        id = event.id;
        wait.update(`Waiting for run ${id}`);
        if (!isNews) continue;
        watchLink(api, wait, event.sessionId);
        onAccepted?.(id);
        if (cancel?.aborted) sendCancel();
      }
      if (event.type === 'output') {
        offset = event.offset;
        output += event.text;
        onOutput?.(event.text);
      }
    }
    throw new Disconnected(new Error('it closed the connection'), true);
  }

  cancel?.addEventListener('abort', sendCancel);
  return waitingFor(first.waitingFor ?? 'Waiting for the daemon', (wait) =>
    api.persist((resuming, progressed) => attempt(resuming, progressed, wait), {
      patienceMs: patienceOf(api),
      signal: leave,
      lost: (cause) => lost(id, cause.message.replace(/\.$/, '')),
    }),
  ).finally(() => cancel?.removeEventListener('abort', sendCancel));
}

function notStarted(): TabholdError {
  return new TabholdError('cancelled', 'Cancelled before the script was sent. Nothing ran.');
}

function lost(id: string | undefined, cause: string): TabholdError {
  return new TabholdError(
    'outcome_unknown',
    `Lost the daemon before the result came (${cause}). The script may have run.`,
    {
      fix:
        id === undefined ? 'Look for it in `tabhold run list`.' : `Collect the result with \`tabhold run wait ${id}\`.`,
    },
  );
}
