import { hostname } from 'node:os';
import { defer } from '../support/cleanup.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

export async function openSession(tabhold: Tabhold, request: Record<string, unknown>): Promise<ScriptedSession> {
  const { id, cdpUrl, tabs } = await tabhold.api('POST', '/v1/sessions', request);
  // A test may have left its daemon stopped.
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${id}`).catch(() => {}));
  return new ScriptedSession(tabhold, id, cdpUrl, tabs[0].targetId);
}

/** A session whose scripts are run over the API, which is far quicker than a command for each. */
export class ScriptedSession {
  constructor(
    readonly tabhold: Tabhold,
    readonly id: string,
    readonly cdpUrl: string,
    readonly tab: string,
  ) {}

  post(path: string, body?: object): Promise<any> {
    return this.tabhold.api('POST', `/v1/sessions/${this.id}/${path}`, body);
  }

  request(code: string, options: object = {}): Promise<Response> {
    const caller = { hostname: hostname(), cwd: this.tabhold.folder };
    return this.tabhold.fetch('POST', `/v1/sessions/${this.id}/runs`, { code, caller, timeoutMs: 15_000, ...options });
  }

  /** The finished run, however it ended. */
  async run(code: string, options: object = {}): Promise<any> {
    return runFrom(await this.request(code, options));
  }

  /** The value of a script that must succeed. */
  async value(code: string, options: object = {}): Promise<any> {
    const run = await this.run(code, options);
    if (run.error) throw new Error(`${run.error.code}: ${run.error.message}`);
    return run.value;
  }

  /** Returns the run's id. */
  async detach(code: string, options: object = {}): Promise<string> {
    return (await (await this.request(code, { ...options, detach: true })).json()).id;
  }

  /** Like `detach`, but waits until the script has printed something. */
  async begin(code: string, options: object = {}): Promise<string> {
    const id = await this.detach(code, options);
    await until('the script to print', async () => {
      const run = await this.show(id);
      if (run.error) throw new Error(run.error.message);
      return run.output;
    });
    return id;
  }

  show(runId: string): Promise<any> {
    return this.tabhold.api('GET', `/v1/runs/${runId}`);
  }

  async wait(runId: string): Promise<any> {
    return runFrom(await this.tabhold.fetch('GET', `/v1/runs/${runId}/events`));
  }

  cancel(runId: string): Promise<any> {
    return this.tabhold.api('POST', `/v1/runs/${runId}/cancel`);
  }

  async view(): Promise<any> {
    return this.tabhold.api('GET', `/v1/sessions/${this.id}`);
  }

  reaches(state: string): Promise<unknown> {
    return until(`the session to be ${state}`, async () => (await this.view()).state === state);
  }
}

export async function eventsFrom(response: Response): Promise<any[]> {
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

async function runFrom(response: Response): Promise<any> {
  const events = await eventsFrom(response);
  return { ...events.at(-1).run, output: events.map(({ text = '' }) => text).join('') };
}
