// The runner starts a new worker after each failure, and that may happen during an outage.

import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TabholdError } from './types.d.ts';

/** As long as a connected client waits by default. */
const PATIENCE_MS = 10 * 60_000;
const PAUSE_MS = 1000;
/** A session that was not made to the end is removed, so it is safe to ask again. */
const OUTAGE = /^(endpoint_unreachable|endpoint_not_ready|browser_unavailable|outcome_unknown)$/;

/**
 * When a worker of this run last had a session. It tells an outage, which is worth a wait, from a wrong endpoint. The
 * runner empties the folder before each run.
 */
export class LastSession {
  readonly #file: string;

  constructor(private readonly outputDir: string) {
    this.#file = join(outputDir, '.tabhold-session');
  }

  isNow(): void {
    mkdirSync(this.outputDir, { recursive: true });
    writeFileSync(this.#file, '');
  }

  /** The patience is the whole run's, so that a browser that stays away does not hold up each test in turn. */
  next<Session>(create: () => Promise<Session>): Promise<Session> {
    const since = (): number => statSync(this.#file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return throughOutage(create, async ({ code }) => OUTAGE.test(code), since);
  }
}

/** Tries again for as long as it fails because of an outage, and patience lasts. */
export async function throughOutage<Result>(
  attempt: () => Promise<Result>,
  isOutage: (error: TabholdError) => Promise<boolean>,
  since: () => number,
): Promise<Result> {
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() - since() > PATIENCE_MS || !(await isOutage(error as TabholdError))) throw error;
      if (isFirst) console.warn('tabhold: The browser cannot be reached. This worker waits for it, up to ten minutes.');
      await sleep(PAUSE_MS);
    }
  }
}
