import { EventEmitter, once } from 'node:events';
import type { Run, RunEvent } from '@tabhold/protocol/api/runs';
import { ENGINE_GOES_ON, type Outcome, type Script } from '@tabhold/protocol/executor/control';
import { withoutPasswords } from '@tabhold/protocol/redact';

export interface NewRun {
  id: string;
  sessionId: string;
  key: string | null;
  createdAt: number;
  script: Script;
}

type NoticeSource = 'daemon' | 'executor';

/**
 * A run that has not finished, and those who follow it. It goes on whether or not anyone does. It emits
 * `released` when the daemon leaves it to its successor.
 */
export class LiveRun extends EventEmitter<{ event: [RunEvent]; finished: [Run]; released: [] }> {
  readonly id: string;
  readonly script: Script;
  readonly finished: Promise<Run> = once(this, 'finished').then(([run]) => run);
  status: 'queued' | 'running' = 'queued';
  /** When an executor was given it. One that dies or is ended cannot say how long the run took. */
  beganAt: number | null = null;
  /** Whether it was offered an engine in the browser, which outlasts the executor until the browser is told. */
  hasFarEngine = false;
  output = '';
  /** The daemon's own, which come before the executor's. */
  readonly warnings: string[] = [];
  /** What it is waiting for, kept for a caller who starts to follow it later. */
  notice: string | null = null;
  readonly #noticesBySource: Record<NoticeSource, string | null> = { daemon: null, executor: null };
  readonly #ended = new AbortController();
  readonly ended = this.#ended.signal;

  constructor(private readonly origin: NewRun) {
    super();
    this.setMaxListeners(0);
    for (const ending of ['finished', 'released'] as const) this.once(ending, () => this.#ended.abort());
    this.id = origin.id;
    this.script = origin.script;
  }

  /** To append to the message with which the daemon ends it. */
  get whatGoesOn(): string {
    return this.hasFarEngine ? ` ${ENGINE_GOES_ON}` : '';
  }

  print(text: string): void {
    this.output += text;
    this.emit('event', { type: 'output', text, offset: this.output.length });
  }

  /** A notice holds until its source takes it back. An outage or a person explains what an executor waits for, so the daemon's comes first. */
  notify(message: string | null, source: NoticeSource = 'daemon'): void {
    this.#noticesBySource[source] = message ? withoutPasswords(message) : null;
    const notice = this.#noticesBySource.daemon ?? this.#noticesBySource.executor;
    if (notice === this.notice) return;
    this.notice = notice;
    this.emit('event', { type: 'notice', message: notice ?? '' });
  }

  /** As it stands, or as it would be with this outcome. */
  view(outcome?: Outcome): Run {
    const { id, sessionId, key, createdAt } = this.origin;
    const elapsedMs = this.beganAt === null ? 0 : Math.round(performance.now() - this.beganAt);
    return {
      id,
      sessionId,
      key,
      status: outcome?.status ?? this.status,
      value: outcome?.value ?? null,
      hasValue: outcome?.hasValue ?? false,
      output: this.output,
      warnings: [...this.warnings, ...(outcome?.warnings ?? [])].map(withoutPasswords),
      notes: outcome?.notes ?? [],
      files: outcome?.files ?? [],
      error: outcome ? errorOf(outcome) : null,
      createdAt: new Date(createdAt).toISOString(),
      durationMs: outcome ? (outcome.durationMs ?? elapsedMs) : null,
    };
  }
}

function errorOf({ error, started }: Outcome): Run['error'] {
  if (!error) return null;
  const didNotRun = error.code === 'storage_error' && !started ? ' The script did not run.' : '';
  return { ...error, message: error.message + didNotRun };
}
