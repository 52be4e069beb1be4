import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KEPT_RUNS } from '@tabhold/protocol/executor/limits';
import type { Logger } from 'pino';
import type { ExecutorParts } from './executor-parts.ts';
import type { RunRecords } from './run-records.ts';

const HOUR_MS = 3_600_000;
const KEPT_MS = 7 * 24 * HOUR_MS;

/** The runs of sessions that have ended. They can be read for a week, unless they are pruned or crowded out sooner. */
export class EndedRuns {
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly records: RunRecords,
    private readonly folder: string,
    private readonly log: Logger,
  ) {}

  async start(): Promise<void> {
    const sweep = (): Promise<void> => this.prune().catch((err) => this.log.error({ err }, 'old runs were not pruned'));
    this.#timer = setInterval(sweep, HOUR_MS).unref();
    try {
      this.records.deleteAbandoned();
    } catch (err) {
      this.log.error({ err }, 'abandoned runs were not deleted');
    }
    await sweep();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** Deletes what is over the limits, and all that belongs to sessions that ended before `expiry`. */
  async prune(expiry = Date.now() - KEPT_MS): Promise<void> {
    const { runs, sessionIds } = this.records.pruneEnded(expiry);
    for (const path of [...sessionIds, ...runs.map(({ id, session_id }) => join(session_id, id))]) {
      await remove(join(this.folder, path));
    }
  }
}

/** Empties the folder of a session that has ended, but for its runs' files. */
export async function keepOnlyRuns({ session, records, folder }: ExecutorParts): Promise<void> {
  const runIds = new Set(records.list(session.id, 2 * KEPT_RUNS).map(({ id }) => id));
  const names = await readdir(folder).catch((): string[] => []);
  if (!names.some((name) => runIds.has(name))) return remove(folder);
  await Promise.all(names.filter((name) => !runIds.has(name)).map((name) => remove(join(folder, name))));
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}
