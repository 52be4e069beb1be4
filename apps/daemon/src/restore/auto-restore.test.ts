import { EventEmitter } from 'node:events';
import { TabholdError } from '@tabhold/protocol/errors';
import { expect, test, vi } from 'vitest';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { AutoRestore } from './auto-restore.ts';
import type { Restorer } from './restorer.ts';

vi.mock('node:timers/promises', () => ({
  setTimeout: async (_ms: number, _value: unknown, { signal }: { signal: AbortSignal }) => signal.throwIfAborted(),
}));

/** A session whose browser is gone. `attempt` plays each restore. */
function follow(
  attempt: (session: { options: { restore: string }; browser: { state: string } } & EventEmitter) => void,
) {
  const events: string[] = [];
  const session = Object.assign(new EventEmitter(), {
    options: { restore: 'auto' },
    browser: { state: 'gone' },
    comeback: null as Session['comeback'],
    report: (type: string, { cause }: { cause: string }) => events.push(`${type}: ${cause}`),
  });
  const sessions = Object.assign(new EventEmitter(), { all: () => [session], lookUp: () => session });
  const restore = vi.fn(async () => attempt(session));
  const settings = { waitForBrowser: 10_000 };
  new AutoRestore(sessions as unknown as Sessions, { restore } as unknown as Restorer, settings).start();
  return { session, restore, events };
}

test('restores that keep failing are given up with their cause, and those who wait are let go', async () => {
  const { session, restore, events } = follow(() => {
    throw new TabholdError('no_chromium', 'There is no Chromium.');
  });
  await session.comeback?.();
  expect([restore.mock.calls.length, session.comeback]).toEqual([8, null]);
  expect(events.at(-1)).toBe('session.restore_stopped: it was tried 8 times in a row. There is no Chromium.');
});

test('a browser that dies after each restore is not launched for ever', async () => {
  const { session, restore, events } = follow(({ browser }) => {
    browser.state = 'ready';
  });
  for (let crash = 0; crash < 8; crash++) {
    await session.comeback?.();
    session.browser.state = 'gone';
    session.emit('state');
  }
  await session.comeback?.();
  expect(restore).toHaveBeenCalledTimes(8);
  expect(events).toEqual([expect.stringMatching(/^session.restore_stopped.*kept ending/)]);
});

test('turning it off ends the attempts', async () => {
  const { session, restore, events } = follow((session) => {
    session.options.restore = 'off';
    session.emit('options');
    throw new Error('aborted');
  });
  await session.comeback?.();
  expect([restore.mock.calls.length, session.comeback, events]).toEqual([1, null, []]);
});
