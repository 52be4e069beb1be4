import { EventEmitter } from 'node:events';

/** What a person may want to be told. The CLI listens, and shows it on stderr; the library prints nothing. */
export const notices = new EventEmitter<{ wait: [Wait]; warning: [string] }>();

/** Something that a request is waiting for. */
export class Wait {
  /** The part that keeps changing, such as a byte count. */
  figures = '';
  /** Whether anyone looks at it. */
  readonly shown: boolean;
  readonly #end = new AbortController();

  constructor(public reason: string) {
    this.shown = notices.emit('wait', this);
  }

  get ended(): AbortSignal {
    return this.#end.signal;
  }

  update(reason: string): void {
    this.reason = reason.replace(/[.\u2026]$/, '');
  }

  measure(figures: string): void {
    this.figures = figures;
  }

  end(): void {
    this.#end.abort(null);
  }
}

export async function waitingFor<T>(reason: string, work: (wait: Wait) => Promise<T>): Promise<T> {
  const wait = new Wait(reason);
  try {
    return await work(wait);
  } finally {
    wait.end();
  }
}
