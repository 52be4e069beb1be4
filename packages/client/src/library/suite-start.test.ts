import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ErrorCode, TabholdError } from '@tabhold/protocol/errors';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LastSession } from './suite-start.ts';

const failingOnce = (code: ErrorCode) =>
  vi.fn().mockRejectedValueOnce(new TabholdError(code, code)).mockResolvedValue('session');

test('a new worker waits out an outage only if its run has had a session lately', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tabhold-'));
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const worker = () => new LastSession(join(folder, 'test-results'));
  await expect(worker().next(failingOnce('endpoint_unreachable'))).rejects.toThrow('endpoint_unreachable');

  worker().isNow();
  expect(await worker().next(failingOnce('endpoint_unreachable'))).toBe('session');
  await expect(worker().next(failingOnce('usage'))).rejects.toThrow('usage');

  vi.setSystemTime(Date.now() + 11 * 60_000);
  await expect(worker().next(failingOnce('endpoint_unreachable'))).rejects.toThrow('endpoint_unreachable');
});
