import { expect, test, vi } from 'vitest';
import { Lookouts } from './lookouts.ts';

const monitor: any = { id: 'M', parent: { id: 'B' }, lane: { id: 1 }, top: { targetId: 'tab' } };

test("a flood ends the console's CDP session at once, with no word from the daemon", () => {
  const [toDaemon, detach] = [vi.fn(), vi.fn()];
  const lookouts = new Lookouts(toDaemon, detach);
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
