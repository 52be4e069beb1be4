// The daemon's part in passing `state` from one executor to the next.

import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Outcome, STATE_FILE } from '@tabhold/protocol/executor/control';
import pTimeout from 'p-timeout';
import { replaceFile } from '../host/replace-file.ts';
import type { ExecutorParts } from './executor-parts.ts';
import type { ExecutorProcess } from './executor-process.ts';
import { specOf } from './run-spec.ts';

const SAVING_LIMIT_MS = 60_000;

export function hasKeptState(folder: string): boolean {
  return existsSync(join(folder, STATE_FILE));
}

export function dropKeptState(folder: string): void {
  for (const ending of ['', '.unread']) rmSync(join(folder, STATE_FILE + ending), { force: true });
}

/**
 * Has an executor of another build save its `state`, by a run that loads this build's code to do it. Resolves to the
 * warnings that it still had for a run, or to null if it has ended. Throws if it lives and has not saved.
 */
export async function saveStateOf(process: ExecutorProcess, parts: ExecutorParts): Promise<string[] | null> {
  const { folder, code } = parts;
  const library = join(folder, `${code.build}.cjs`);
  // To run with no browser, a script must name `state`, and only a part of it that is data. `eval` hides the rest.
  const text = `void state.$$; require(${JSON.stringify(library)}).keepState(eval('state'), ${JSON.stringify(folder)})`;
  const script = { code: text, filename: 'script', cwd: folder, timeoutMs: SAVING_LIMIT_MS };
  const attempt = (stateOnly: boolean): Promise<Outcome | null> =>
    pTimeout(process.perform(specOf(parts, randomUUID(), script, stateOnly)), {
      milliseconds: 2 * SAVING_LIMIT_MS,
      message: notSaved('It does not answer.'),
    });

  replaceFile(library, code.bundle);
  try {
    let outcome = await attempt(true);
    // That check needs esbuild, which an upgrade may have taken from it. An ordinary run does not.
    if (outcome && !outcome.started) outcome = await attempt(false);
    if (outcome?.error) throw notSaved(outcome.error.message.split('\n')[0] ?? '');
    return outcome?.warnings ?? null;
  } finally {
    rmSync(library, { force: true });
  }
}

function notSaved(why: string): TabholdError {
  return new TabholdError(
    'executor_crashed',
    `The script did not run. The session's executor is of another build, and is not replaced until it has saved \`state\`: ${why}`,
    { fix: 'Try again once that is mended, or give `state` up with `tabhold session reset`.' },
  );
}
