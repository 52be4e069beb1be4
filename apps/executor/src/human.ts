import { addressOf, guidOf, type Intercept } from '@tabhold/playwright/internals';
import type { Gesture, GestureName } from '@tabhold/playwright/messages';
import type { Locator, Page } from 'playwright-core';
import { errorOf } from './batch.ts';
import type { BrowserConnection } from './connection/browser-connection.ts';
import { parseStack } from './script/locations.ts';

const KEY_DELAY_MS = 110;

type Target = Locator | string;
type ClickOptions = Pick<Gesture, 'button' | 'clickCount'>;

interface TypeOptions {
  /** The usual time from one key to the next, in milliseconds. */
  delay?: number;
}

export interface Human {
  click(target: Target, options?: ClickOptions): Promise<void>;
  /** Clicks a field and types in place of what it holds. */
  fill(target: Target, text: string, options?: TypeOptions): Promise<void>;
  /** Clicks a field and types at its end or, with no target, types wherever the focus is. */
  type(target: Target, text?: string | TypeOptions, options?: TypeOptions): Promise<void>;
}

/** The script's `human`. The engine performs each gesture, which passes the gate as one call. */
export function createHuman(connection: BrowserConnection, gate: Intercept, currentPage: () => Page): Human {
  const locate = (target: Target): Locator => {
    if (typeof target === 'string') return currentPage().locator(target);
    if (typeof target?.elementHandle === 'function') return target;
    throw new TypeError('The target must be a locator or a selector.');
  };

  async function send(method: GestureName, locator: Locator | undefined, details: Partial<Gesture>): Promise<void> {
    const { stack = '' } = new Error();
    const page = locator?.page() ?? currentPage();
    const { engine, browser } = connection.connected ?? {};
    if (!engine || (page.context().browser() !== browser && !page.isClosed())) {
      throw new TypeError("The target must be in the session's browser.");
    }
    const gesture = { ...details, ...(locator && addressOf(locator)), pageGuid: guidOf(page) };
    const call = { type: 'Page', method, params: {}, page, apiName: method, frames: parseStack(stack) };
    await gate(call, async ({ signal }) => {
      signal?.throwIfAborted();
      const { thrown, log } = await engine.request(method, gesture);
      if (thrown) throw Object.assign(errorOf(thrown, stack), { log });
    });
  }

  return {
    click: async (target, { button, clickCount } = {}) => send('human.click', locate(target), { button, clickCount }),
    fill: async (target, text, options = {}) => send('human.fill', locate(target), keysOf(text, options)),
    type: async (target, text = {}, options = {}) =>
      typeof text === 'string'
        ? send('human.type', locate(target), keysOf(text, options))
        : send('human.type', undefined, keysOf(target, text)),
  };
}

function keysOf(text: unknown, { delay = KEY_DELAY_MS }: TypeOptions): Partial<Gesture> {
  if (typeof text !== 'string') throw new TypeError(`The text must be a string, not ${typeof text}.`);
  if (!(Number.isFinite(delay) && delay >= 0)) throw new TypeError('The delay must be a number of milliseconds.');
  return { text, delay };
}
