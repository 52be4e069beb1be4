import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createLog } from './log.ts';
import { LogFile } from './log-file.ts';

function open(maxBytes: number) {
  const folder = mkdtempSync(join(tmpdir(), 'log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'daemon.log');
  return { folder, path, file: new LogFile(path, maxBytes) };
}
const numbered = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => JSON.stringify({ n: from + index, text: 'é'.repeat(20) }));

test('the newest line is always in daemon.log, and four older files are kept', () => {
  const { folder, path, file } = open(200);
  for (const line of numbered(0, 60)) {
    file.write(`${line}\n`);
    expect(readFileSync(path, 'utf8').endsWith(`${line}\n`)).toBe(true);
  }
  expect(readdirSync(folder)).toEqual(['daemon.1.log', 'daemon.2.log', 'daemon.3.log', 'daemon.4.log', 'daemon.log']);
});

test('the tail runs on across files and read chunks, with no line lost or split', () => {
  const { file } = open(150_000);
  for (const line of numbered(0, 6000)) file.write(`${line}\n`);
  for (const count of [0, 1, 1100, 4000]) expect(file.tail(count)).toEqual(numbered(6000 - count, 6000));
  expect(file.tail(10_000)).toHaveLength(6000);
});

test('the tail leaves out a line that a full disk cut short', () => {
  const { path, file } = open(1000);
  appendFileSync(path, '{"n":1}\n{"n":\n{"n":3}\n');
  expect(file.tail(5)).toEqual(['{"n":1}', '{"n":3}']);
});

test('a logged error brings its message and stack, but not the request that it may carry', () => {
  const { file } = open(10_000);
  const err = Object.assign(new Error('refused'), { input: 'wss://me:hunter2@box' });
  createLog(file, 'info').error({ err }, 'dial failed');
  const [line] = file.tail(1);
  expect(JSON.parse(line)).toMatchObject({ level: 'error', err: { message: 'refused', stack: err.stack } });
  expect(line).not.toContain('hunter2');
});
