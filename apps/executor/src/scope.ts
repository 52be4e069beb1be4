import type { Intercept } from '@tabhold/playwright/internals';
import type { RunSpec } from '@tabhold/protocol/executor/control';
import type { Page } from 'playwright-core';
import { sendBatch } from './batch.ts';
import type { BrowserConnection } from './connection/browser-connection.ts';
import { createHuman } from './human.ts';
import { type SnapshotOptions, snapshotOf } from './looking/snapshot.ts';

interface ScopeParts {
  connection: BrowserConnection;
  gate: Intercept;
  state: object;
  warn(message: string): void;
  handoff(request: unknown): Promise<void>;
}

/** The names that a script is given. `page` is always the tab that was current when the script ran. */
export function createScope({ connection, gate, state, warn, handoff }: ScopeParts, { tab, args }: RunSpec): object {
  let lastKnown: Page | undefined;
  const page = (): Page => {
    lastKnown = connection.pageOf(tab) ?? lastKnown;
    if (!lastKnown) throw new Error('The tab that this script ran on has closed.');
    return lastKnown;
  };
  const fixed = (name: string, get: () => unknown, advice: string): PropertyDescriptor => ({
    get,
    set: () => {
      throw new TypeError(`\`${name}\` cannot be assigned to. ${advice}`);
    },
  });
  const ownVariable = 'Declare a variable of your own.';

  return Object.create(null, {
    page: fixed('page', page, `${ownVariable} \`tabhold tab select\` changes the tab of later runs.`),
    context: fixed('context', () => connection.connected?.context, ownVariable),
    browser: fixed('browser', () => connection.connected?.browser, ownVariable),
    state: fixed('state', () => state, 'Set its properties.'),
    args: { value: { ...args }, writable: true },
    snapshot: { value: async (options: SnapshotOptions = {}) => snapshotOf(page(), options, warn) },
    batch: { value: (work: unknown, arg: unknown) => sendBatch(connection.connected?.engine, gate, page(), work, arg) },
    handoff: { value: handoff, writable: true },
    human: { value: createHuman(connection, gate, page) },
  });
}
