import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { resumeCommand, runCommand } from './run-command.ts';

function planOf(command, options = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'a command '));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  return { name: 'It', folder: join(cwd, 'run'), command, stdin: '', cwd, env: undefined, limitMs: 60_000, ...options };
}

const run = (command, options = {}) => runCommand(planOf(command, options));
const failureOf = async (command, options = {}) => (await run(command, options)).error;

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('input is text on stdin, and need not be read', async () => {
  const stdin = '$(exit 1) "é"\n';
  expect(await run('cat; echo "$A" >&2', { stdin, env: { ...process.env, A: 'a' } })).toEqual({
    stdout: stdin,
    stderr: 'a\n',
    error: null,
    readInput: true,
  });
  expect(await run('echo 1', { stdin: 'x'.repeat(200_000) })).toMatchObject({ stdout: '1\n', readInput: false });
});

test('a failure shows the end of stderr to the caller alone, and never the command or its output', async () => {
  const error = await failureOf('echo printed; seq 100000 >&2; echo http://me:pw@box denied >&2; exit 7');
  expect(error.message).toBe('It exited with 7.');
  expect(inspect(error)).not.toContain('denied');
  const { message } = error.toJSON();
  expect(message).toMatch(/^It exited with 7\. Its stderr:\n[\d\n]{1,4000}http:\/\/\*\*\*@box denied$/);
});

test('what it leaves running in the background is neither waited for nor ended', async () => {
  const pid = Number((await run('sleep 600 & echo $!')).stdout);
  expect(isRunning(pid)).toBe(true);
  process.kill(pid);
});

test('at the time limit it is ended with what it started', async () => {
  const { message } = (await failureOf('sleep 600 & echo $! >&2; wait', { limitMs: 1000 })).toJSON();
  const [, pid] = /^It did not finish in 1s, and was stopped\. Its stderr:\n(\d+)$/.exec(message);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('endless output, a signal and a folder that is not there each have their cause', async () => {
  expect((await failureOf('yes')).message).toBe('It printed more than 256 kB, and was stopped.');
  expect((await failureOf('kill -TERM 0')).message).toBe('It was ended by SIGTERM.');
  expect((await failureOf('true', { cwd: '/no/such/folder' })).message).toBe('It could not be started (ENOENT).');
});

test('a run is resumed from its folder alone: not begun, under way, and over', async () => {
  const plan = planOf('touch begun; until [ -e go ]; do sleep 0.02; done; exec sh -c "echo made; exit 3"');
  expect(await resumeCommand(plan)).toBeNull();
  const running = runCommand(plan);
  await expect.poll(() => existsSync(join(plan.cwd, 'begun'))).toBe(true);
  const resumed = resumeCommand(plan);
  await run('touch go', { cwd: plan.cwd });
  const outcome = { stdout: 'made\n', error: { message: 'It exited with 3.' } };
  expect([await resumed, await running, await resumeCommand(plan)]).toMatchObject([outcome, outcome, outcome]);
});

test('a resumed run keeps its time limit, and what it had printed', async () => {
  const plan = planOf('echo made; touch begun; sleep 600');
  const running = runCommand(plan);
  await expect.poll(() => existsSync(join(plan.cwd, 'begun'))).toBe(true);
  expect(await resumeCommand({ ...plan, limitMs: 100 })).toMatchObject({
    stdout: 'made\n',
    error: { message: 'It did not finish in 100ms, and was stopped.' },
  });
  await running;
  expect((await resumeCommand(plan)).error.message).toBe('It was interrupted.');
});
