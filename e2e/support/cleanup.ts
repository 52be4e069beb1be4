import { spawn } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { repoPath } from './repo.ts';
import { sweep } from './sweep.js';

type Step = () => unknown;

const steps: Step[] = [];
let scratchRoot: string | undefined;

/** Runs `step` when the current test ends or, outside a test, when the file does. Last in, first out. */
export function defer(step: Step): void {
  steps.push(step);
}

/** Returns a function that runs the steps deferred from now on. */
export function openScope(): () => Promise<void> {
  const depth = steps.length;
  return () => unwind(depth);
}

export function cleanUp(): Promise<void> {
  return unwind(0);
}

async function unwind(depth: number): Promise<void> {
  const failures: unknown[] = [];
  for (const step of steps.splice(depth).reverse()) {
    try {
      await step();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, 'Clean-up failed');
}

/**
 * A fresh folder. At clean-up it is removed, and every process that has it in its arguments or environment is killed,
 * so give it to a child as `TMPDIR` and the child's detached descendants end too.
 */
export function scratchFolder(): string {
  scratchRoot ??= guardedRoot();
  const folder = mkdtempSync(join(scratchRoot, 's'));
  defer(() => sweep(folder));
  return folder;
}

function guardedRoot(): string {
  // Chromium puts a socket under TMPDIR, and a socket's path is limited to about 100 bytes.
  const root = mkdtempSync(join(realpathSync(process.platform === 'darwin' ? '/tmp' : tmpdir()), 'th-'));
  const reaper = spawn(process.execPath, [repoPath('e2e/support/reaper.js'), root], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  reaper.unref();
  return root;
}
