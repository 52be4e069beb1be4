import type { Step } from './delta.ts';

/** The most that an end keeps of what it has received, in characters and in texts. No packet stands for more either. */
export const MEMORY = 96 * 2 ** 20;
export const MOST_TEXTS = 256;

/** Begins a message that has a header. The header is one line, and the fresh text follows. */
export const MARK = '~';

/** An empty one only says that the text itself begins with the mark. */
export type Header =
  | []
  /** Keep this text as `id`, and no longer those in `forget`. */
  | [id: number, forget: number[]]
  | [id: number, forget: number[], baseId: number, steps: Step[]];

export function withHeader(header: Header, fresh: string): string {
  return `${MARK}${JSON.stringify(header)}\n${fresh}`;
}

export function splitHeader(message: string): [header: Header, fresh: string] {
  const end = message.indexOf('\n');
  return [JSON.parse(message.slice(MARK.length, end)) as Header, message.slice(end + 1)];
}
