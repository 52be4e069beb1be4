import { coloursOf, isLive } from './colours.ts';
import { safeLine } from './text.ts';

const SHOW_AFTER_MS = 1000;
const FRAME_MS = 100;
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** A log gets a line when the reason changes, and this often while only the figures do. */
const REPEAT_MS = 5000;

/** The waits in progress, innermost last. Only that one is shown. */
const waits: Wait[] = [];
let drawn = false;
let lineIsOpen = false;

/** Says on stderr what the command is waiting for, once it has waited a second. */
export class Wait {
  #reason: string;
  #figures = '';
  #logged = { reason: '', figures: '', at: 0 };
  readonly #end = new AbortController();
  readonly #began = Date.now();
  readonly #timer = setInterval(() => this.#show(), FRAME_MS).unref();

  constructor(reason: string) {
    this.#reason = reason;
    waits.push(this);
  }

  get ended(): AbortSignal {
    return this.#end.signal;
  }

  update(reason: string): void {
    this.#reason = reason.replace(/[.…]$/, '');
  }

  /** Sets the part that keeps changing, such as a byte count. */
  measure(figures: string): void {
    this.#figures = figures;
  }

  end(): void {
    this.#end.abort(null);
    clearInterval(this.#timer);
    if (waits.includes(this)) waits.splice(waits.indexOf(this), 1);
    clearProgress();
  }

  #show(): void {
    const waited = Date.now() - this.#began;
    if (waited < SHOW_AFTER_MS || waits.at(-1) !== this) return;
    const text = safeLine(this.#figures ? `${this.#reason} (${this.#figures})` : this.#reason);
    if (isLive(process.stderr)) this.#draw(text, waited);
    else this.#log(text);
  }

  #draw(text: string, waited: number): void {
    if (lineIsOpen) return;
    const { cyan, dim } = coloursOf(process.stderr);
    const frame = FRAMES.charAt(Math.floor(waited / FRAME_MS) % FRAMES.length);
    // With wrapping off, a long line stays one row, which is all that the next frame erases.
    process.stderr.write(`\r\x1b[?7l${cyan(frame)} ${text} ${dim(`${Math.floor(waited / 1000)}s`)}\x1b[K\x1b[?7h`);
    drawn = true;
  }

  #log(text: string): void {
    const { reason, figures, at } = this.#logged;
    if (reason === this.#reason && (figures === this.#figures || Date.now() - at < REPEAT_MS)) return;
    this.#logged = { reason: this.#reason, figures: this.#figures, at: Date.now() };
    process.stderr.write(`${text}…\n`);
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

/** Makes room for `next`, which is about to be printed. */
export function clearProgress(next?: string): void {
  if (drawn) process.stderr.write('\r\x1b[K');
  drawn = false;
  if (next) lineIsOpen = !next.endsWith('\n');
}
