import { types } from 'node:util';
import { serialize } from 'node:v8';

type Holder = Record<string, unknown> | unknown[] | Map<unknown, unknown> | Set<unknown>;

/** An instance of any other class would come back without its methods and private fields. */
const HOLDERS: unknown[] = [null, Object.prototype, Array.prototype, Map.prototype, Set.prototype];
const LEAVES: unknown[] = [Date.prototype, RegExp.prototype, ArrayBuffer.prototype];

/**
 * Gives `use` the bytes that `state` is made of without what is not data, and the paths of that. Those parts are taken
 * out and put back, since a copy of a large `state` might not fit in the heap.
 */
export function withData(state: object, use: (bytes: Buffer, notKept: string[]) => void): void {
  const notKept: string[] = [];
  const putBack: (() => void)[] = [];
  const seen = new Set<object>([state]);

  const drop = (holder: Holder, key: unknown, path: string): void => {
    notKept.push(path + stepTo(holder, key));
    putBack.push(takeOut(holder, key));
  };
  const visit = (holder: Holder, key: unknown, value: unknown, path: () => string): void => {
    const kind = kindOf(value);
    if (kind === 'other') drop(holder, key, path());
    if (kind !== 'holder' || seen.has(value as Holder)) return;
    // Only what holds a holder can be part of a cycle, which spares remembering each of a million rows.
    seen.add(holder);
    const inner = value as Holder;
    const innerPath = (): string => path() + stepTo(holder, key);
    for (const [innerKey, innerValue] of entriesOf(inner)) {
      if (inner instanceof Map) visit(inner, innerKey, innerKey, innerPath);
      visit(inner, innerKey, innerValue, innerPath);
    }
  };
  /** For what is nested too deeply, or frozen around something that is not data. */
  const dropFailing = (attempt: (key: unknown, value: unknown) => unknown): void => {
    for (const [key, value] of entriesOf(state as Holder)) {
      try {
        attempt(key, value);
      } catch {
        drop(state as Holder, key, 'state');
      }
    }
  };
  const encode = (): Buffer => {
    try {
      return serialize(state);
    } catch {
      dropFailing((_, value) => serialize(value));
      return serialize(state);
    }
  };

  try {
    dropFailing((key, value) => visit(state as Holder, key, value, () => 'state'));
    use(encode(), [...new Set(notKept)]);
  } finally {
    for (const undo of putBack.reverse()) undo();
  }
}

function kindOf(value: unknown): 'leaf' | 'holder' | 'other' {
  if (typeof value === 'function' || typeof value === 'symbol') return 'other';
  if (typeof value !== 'object' || value === null) return 'leaf';
  if (types.isProxy(value)) return 'other';
  const prototype = Object.getPrototypeOf(value);
  if (HOLDERS.includes(prototype)) return 'holder';
  return LEAVES.includes(prototype) || ArrayBuffer.isView(value) || types.isNativeError(value) ? 'leaf' : 'other';
}

/** A getter counts as a function, and is not run. */
function entriesOf(holder: Holder): Iterable<[key: unknown, value: unknown]> {
  if (Array.isArray(holder) || holder instanceof Map || holder instanceof Set) return holder.entries();
  return Object.keys(holder).map((key) => {
    const { get, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
    return [key, get ?? value];
  });
}

function stepTo(holder: Holder, key: unknown): string {
  if (holder instanceof Set) return ' (an item)';
  if (holder instanceof Map) return `.get(${typeof key === 'string' ? JSON.stringify(key) : '…'})`;
  return Array.isArray(holder) ? `[${key}]` : `.${key}`;
}

/** Returns the function that puts it back. */
function takeOut(holder: Holder, key: unknown): () => void {
  if (holder instanceof Set) return holder.delete(key) ? () => holder.add(key) : () => {};
  if (holder instanceof Map) {
    const value = holder.get(key);
    return holder.delete(key) ? () => holder.set(key, value) : () => {};
  }
  const property = Object.getOwnPropertyDescriptor(holder, key as string) ?? {};
  Reflect.deleteProperty(holder, key as string);
  return () => Reflect.defineProperty(holder, key as string, property);
}
