import type { Requests } from '../tasks/requests.ts';

/** `context.request`, `{ request } = page` and `route.fetch()`, but not `route.request()` or `on('request', …)`. */
const USES_REQUESTS = /\.\s*request\b(?!\s*\()|\[['"`]request['"`]\]|[{,]\s*request\s*[,:}]|\.\s*fetch\s*\(/;

/**
 * A batch runs in the engine, so the daemon cannot tell its requests from any that the browser's machine makes up. It
 * therefore makes an engine's requests only while a batch that uses them runs.
 */
export class BatchRequests {
  readonly #running = new Set<string | undefined>();

  constructor(private readonly requests: Pick<Requests, 'open' | 'close'>) {
    requests.close();
  }

  began(id: string | undefined, source: unknown): void {
    if (!USES_REQUESTS.test(String(source))) return;
    this.#running.add(id);
    this.requests.open();
  }

  answered(id: string | undefined): void {
    if (this.#running.delete(id) && this.#running.size === 0) this.requests.close();
  }

  /** The run has ended, whatever the engine has to say of its batches. */
  stopped(): void {
    this.#running.clear();
    this.requests.close();
  }
}
