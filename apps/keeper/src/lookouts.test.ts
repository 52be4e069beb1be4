import { expect, test, vi } from 'vitest';
import { Lookouts } from './lookouts.ts';

const monitor: any = { id: 'M', parent: { id: 'B' }, lane: { id: 1 }, top: { targetId: 'tab' } };

test("a flood ends the console's CDP session at once, with no word from the daemon", () => {
  const [toDaemon, detach] = [vi.fn(), vi.fn()];
  const lookouts = new Lookouts(toDaemon, detach, () => 0);
  lookouts.order(monitor, { fresh: true, after: { Runtime: 0, Log: 0 } });
  const listener = { ...monitor, id: 'C' };
  const event = JSON.stringify({ params: { message: { level: 'error', text: 'flood' } } });
  const log = (lines: number) => {
    for (let count = 0; count < lines; count++) lookouts.hear(listener, 'Console.messageAdded', event);
  };

  log(500);
  expect(detach).not.toHaveBeenCalled();
  log(2500);
  expect(detach.mock.calls).toEqual([[listener]]);
  expect(JSON.parse(toDaemon.mock.lastCall[1])).toMatchObject({ sessionId: 'M', params: { kind: 'flood' } });
});

test("behind a backlog, a page's console is left out and its dialogs are not, until the link catches up", () => {
  const told: string[] = [];
  let backlog = 0;
  const lookouts = new Lookouts(
    (_lane, message) => told.push(JSON.parse(message).params.kind),
    () => {},
    () => backlog,
  );
  lookouts.order(monitor, { fresh: true, after: { Runtime: 0, Log: 0 } });
  const hear = (method: string, params: object) => lookouts.hear(monitor, method, JSON.stringify({ params }));
  for (const mib of [1, 5, 5, 3, 1]) {
    backlog = mib * 2 ** 20;
    hear('Console.messageAdded', { message: { level: 'log', text: 'line' } });
    if (mib === 3) hear('Page.javascriptDialogOpening', { type: 'alert', message: 'hello' });
  }
  expect(told).toEqual(['start', 'console', 'backlog', 'dialog', 'console']);
});
