/** A chain as it crosses a link: CDP commands, of which a later one can name a value from an earlier reply. */

/** The command that carries a chain's `steps`. It is answered at once, and each step under its own id. */
export const CHAIN = 'Tabhold.chain';

export type Path = (string | number)[];

/** The value `from` the result of an earlier `step` goes `to` this place in a later one, under `params` or as `sessionId`. */
export interface Hole {
  to: Path;
  step: number;
  from: Path;
}

/** It begins when the steps that it names have ended. Steps are named by their index, and only by later ones. */
export interface Step {
  id: number;
  method: string;
  params?: object;
  sessionId?: string;
  holes?: Hole[];
  /** These have to succeed first, as do those in `holes`. */
  after?: number[];
  /** It does not run, as it needs a step of an earlier chain which failed like this. */
  failure?: string;
  /** Its failure stops only the steps that name it. */
  optional?: boolean;
  /** It runs after a failure too, also of those in `after`, provided that its holes can be filled. */
  always?: boolean;
  /** Its result is for later steps only, and is answered as empty. */
  quiet?: boolean;
  /** `method` is an event, and the result is the next one that has all of `params`. It fails when `until` has ended. */
  event?: { until?: number };
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) => (isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    root,
  );
}

/** A copy, which shares with `root` all that is off the path. */
export function withValueAt<Root>(root: Root, [key, ...rest]: Path, value: unknown): Root {
  if (key === undefined) return value as Root;
  const inner = withValueAt(valueAt(root, [key]), rest, value);
  return (Array.isArray(root) ? Object.assign([...root], { [key]: inner }) : { ...root, [key]: inner }) as Root;
}

/** Whether `value` has all that `part` has, at any depth. */
export function includes(value: unknown, part: unknown): boolean {
  if (!isContainer(part)) return value === part;
  return Object.entries(part).every(([key, inner]) => includes(valueAt(value, [key]), inner));
}

export function isContainer(value: unknown): value is Record<string | number, unknown> {
  return typeof value === 'object' && value !== null;
}
