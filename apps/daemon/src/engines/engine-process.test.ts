import type { CloseReason } from '@tabhold/protocol/close-codes';
import { EngineFailure } from '@tabhold/protocol/engine/host';
import { afterEach, expect, test, vi } from 'vitest';
import { EngineProcess } from './engine-process.ts';

function start(text: string) {
  const failed = vi.fn<(closeReason: CloseReason) => void>();
  const message = vi.fn();
  const ending = new Promise((resolve) => failed.mockImplementation(resolve));
  return { child: new EngineProcess({ text }, { message, failed }, 32), message, failed, ending };
}

afterEach(() => vi.useRealTimers());

test('an engine that throws, or fills its heap, fails with that cause', async () => {
  expect(await start('throw new Error("a secret")').ending).toBe(EngineFailure.crashed);
  for (const size of [1e5, 1e7]) {
    const filling = start(`for (const kept = []; ; ) kept.push(new Array(${size}).fill(0))`);
    expect(await filling.ending).toBe(EngineFailure.outOfMemory);
  }
});

test('an engine that answers no heartbeat for 30 s has hung, and one that answers has not', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const hung = start('for (;;);');
  const sound = start(
    'Promise.reject(new Error()); onmessage = ({ data }) => { postMessage(data); postMessage("p"); }',
  );
  for (let beats = 1; beats <= 7; beats++) {
    expect(hung.failed).not.toHaveBeenCalled();
    const heard = new Promise((resolve) => sound.message.mockImplementation(resolve));
    vi.advanceTimersByTime(5000);
    await heard;
  }
  expect(hung.failed.mock.calls).toEqual([[{ code: 4005, reason: 'the engine did not answer for 30s' }]]);
  await sound.child.stop();
  expect(sound.failed).not.toHaveBeenCalled();
});
