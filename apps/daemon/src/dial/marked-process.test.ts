import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { findMarked, isRunning, kill } from './marked-process.ts';

async function running(marker) {
  const script = 'console.log("up"); setTimeout(() => {}, 30_000)';
  const child = spawn(process.execPath, ['-e', script, '--', marker], { detached: true });
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  return { pid: child.pid, marker };
}

test('a process with our marker is found and killed', async () => {
  const browser = await running(`--tabhold-launch=${process.pid}-ours`);
  expect(await findMarked(browser.marker)).toEqual([browser]);
  expect(await isRunning(browser)).toBe(true);
  await kill(browser);
  expect(await isRunning(browser)).toBe(false);
});

test('a pid that another process has taken over is not signalled', async () => {
  const stranger = await running('--tabhold-launch=theirs');
  const remembered = { pid: stranger.pid, marker: '--tabhold-launch=ours' };
  expect(await isRunning(remembered)).toBe(false);
  await kill(remembered);
  expect(await isRunning(stranger)).toBe(true);
});
