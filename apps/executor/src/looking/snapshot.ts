import { AsyncLocalStorage } from 'node:async_hooks';
import type { PlaywrightCall } from '@tabhold/playwright/internals';
import { type Look, type Seen, see } from '@tabhold/playwright/looks';
import type { TakeSnapshot } from '@tabhold/protocol/api/runs';
import type { Locator, Page } from 'playwright-core';

export interface SnapshotOptions extends Omit<TakeSnapshot, 'root' | 'timeoutMs'> {
  /** Another page, or a part of one: a locator, a ref or a selector. */
  root?: Page | Locator | string;
  /** Wait first for the page's actions under way, and for the requests that follow. */
  settled?: boolean;
}

const underWay = new AsyncLocalStorage<Look>();
/** The latest look at each page whose answer has come. */
const seenByPage = new WeakMap<Page, number>();
let lastId = 0;

/** The script's `snapshot`. The engine narrows the tree, so that only what is asked for crosses the link. */
export async function snapshotOf(
  current: Page,
  options: SnapshotOptions,
  warn: (text: string) => void,
): Promise<string> {
  const { interactive, find, diff, settled, depth, maxChars } = options;
  if (find !== undefined && typeof find !== 'string') throw new TypeError("A snapshot's `find` is a text.");
  const root = typeof options.root === 'string' ? await locate(current, options.root) : (options.root ?? current);
  const [page, part] = 'page' in root ? [root.page(), `${depth} ${root}`] : [root, `${depth}`];
  const look: Look = { id: ++lastId, seen: seenByPage.get(page), part, interactive, find, diff, settled, maxChars };
  const answer = await underWay.run(look, () => root.ariaSnapshot({ mode: 'ai', depth }));
  // A browser that the script has launched itself has no engine, and gives the tree.
  const { text, warnings }: Seen = answer.startsWith('{') ? JSON.parse(answer) : see(page, answer, look);
  seenByPage.set(page, look.id);
  for (const warning of warnings) warn(warning);
  return text;
}

/** Playwright's client half drops the options that it does not know, so a look joins its call on the way out. */
export function withLook(call: PlaywrightCall): PlaywrightCall {
  const look = call.method === 'ariaSnapshot' ? underWay.getStore() : undefined;
  return look ? { ...call, params: { ...call.params, look } } : call;
}

/** A look does not wait for its root to come. */
async function locate(page: Page, refOrSelector: string): Promise<Locator> {
  const root = page.locator(refOrSelector.replace(/^\[?(?:ref=)?(e\d+)\]?$/, 'aria-ref=$1'));
  const count = await root.count();
  if (count === 1) return root;
  throw new Error(`The root of a snapshot is one element, and ${root} matches ${count}.`);
}
