import { createHash } from 'node:crypto';
import { pipeline, type Readable, Transform } from 'node:stream';
import { Recent } from '@tabhold/protocol/recent';
import type { Answer, Outgoing } from './upstream.ts';

const MAX_WORKERS = 200;
const MAX_SCRIPTS = 100;

/**
 * Chromium's check for a new version of a service worker cannot be intercepted, and so fails. This remembers the scripts
 * that each worker was given, to tell whether that check would have found anything.
 */
export class WorkerScripts {
  readonly #scriptsByWorker = new Recent<{ request: Outgoing; digest?: string }[]>(MAX_WORKERS);

  /** Gives the answer to use in this one's place. A worker's main script comes first. */
  note(worker: string, request: Outgoing, answer: Answer): Answer {
    if (request.headers['service-worker']) this.#scriptsByWorker.set(worker, []);
    const scripts = this.#scriptsByWorker.get(worker);
    if (!scripts || scripts.length >= MAX_SCRIPTS) return answer;
    const script: (typeof scripts)[number] = { request };
    scripts.push(script);
    const hash = createHash('sha256');
    const tap = new Transform({ transform: (chunk, _, next) => next(null, hash.update(chunk) && chunk) });
    const ended = (): void => {
      script.digest = hash.digest('hex');
    };
    return { ...answer, body: pipeline(answer.body, tap, ended) };
  }

  /** Asks the server for each script again. */
  async isCurrent(worker: string, send: (request: Outgoing) => Promise<Answer>): Promise<boolean> {
    const checks = this.#scriptsByWorker
      .get(worker)
      ?.map(async ({ request, digest }) => digest === (await digestOf((await send(request)).body)));
    return checks !== undefined && (await Promise.all(checks)).every(Boolean);
  }
}

async function digestOf(body: Readable): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of body) hash.update(chunk);
  return hash.digest('hex');
}
