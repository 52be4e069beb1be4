import type { Wait } from '@tabhold/client/wait';
import { coloursOf, isLive } from './colours.ts';
import { safeLine } from './text.ts';

const SHOW_AFTER_MS = 1000;
const FRAME_MS = 100;
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** A log gets a line for each reason that has stood for this long. One that passes sooner would be untrue when it is read. */
const STEADY_MS = 300;
/** And one after this long if only the figures have changed, then after twice as long, and so on. */
const REPEAT_MS = 5000;

/** The waits in progress, innermost last. Only that one is shown. */
const waits: Wait[] = [];
let drawn = false;
let lineIsOpen = false;

/** Says on stderr what the command is waiting for, once it has waited a second. */
export function showWait(wait: Wait): void {
  const began = performance.now();
  const isNews = newsFilter();
  const timer = setInterval(() => {
    const { reason, figures } = wait;
    const waited = performance.now() - began;
    if (waited < SHOW_AFTER_MS || waits.at(-1) !== wait) return;
    const text = safeLine(figures ? `${reason} (${figures})` : reason);
    if (isLive(process.stderr)) return draw(text, waited);
    if (isNews(wait, waited)) process.stderr.write(`${text}…\n`);
  }, FRAME_MS).unref();
  waits.push(wait);
  wait.ended.addEventListener('abort', () => {
    clearInterval(timer);
    waits.splice(waits.indexOf(wait), 1);
    clearProgress();
  });
}

/** Returns the function that says, at each look, whether a log should get a line. */
export function newsFilter(): (wait: Pick<Wait, 'reason' | 'figures'>, now: number) => boolean {
  let seen: { reason: string; since: number } | undefined;
  let logged = { reason: '', figures: '', at: 0, pauseMs: 0 };
  return ({ reason, figures }, now) => {
    if (reason !== seen?.reason) seen = { reason, since: seen ? now : now - STEADY_MS };
    const isSame = reason === logged.reason;
    const hasMoved = figures !== '' && figures !== logged.figures && now - logged.at >= logged.pauseMs;
    if (isSame ? !hasMoved : now - seen.since < STEADY_MS) return false;
    logged = { reason, figures, at: now, pauseMs: isSame ? 2 * logged.pauseMs : REPEAT_MS };
    return true;
  };
}

function draw(text: string, waited: number): void {
  if (lineIsOpen) return;
  const { cyan, dim } = coloursOf(process.stderr);
  const frame = FRAMES.charAt(Math.floor(waited / FRAME_MS) % FRAMES.length);
  // With wrapping off, a long line stays one row, which is all that the next frame erases.
  process.stderr.write(`\r\x1b[?7l${cyan(frame)} ${text} ${dim(`${Math.floor(waited / 1000)}s`)}\x1b[K\x1b[?7h`);
  drawn = true;
}

/** Makes room for `next`, which is about to be printed. */
export function clearProgress(next?: string): void {
  if (drawn) process.stderr.write('\r\x1b[K');
  drawn = false;
  if (next) lineIsOpen = !next.endsWith('\n');
}
