import { expect, test } from 'vitest';
import { BatchRequests } from './batch-requests.ts';
import { ClientDisk } from './client-disk.ts';

function watchedBatches() {
  const requests = { isOpen: true, open: () => (requests.isOpen = true), close: () => (requests.isOpen = false) };
  return { requests, batches: new BatchRequests(requests) };
}

test.each([
  ['({ context }) => context.request.get(url)', true],
  ['({ page }) => page\n  .request\n  .get(url)', true],
  ['({ page: { request } }) => request.get(url)', true],
  ['({ page }) => page["request"].get(url)', true],
  ['({ page }) => page.route("**", (route) => route.fetch())', true],
  ['({ page }) => page.route("**", (route) => route.request().url())', false],
  ['({ page }) => page.on("request", (request) => request.url())', false],
  ['({ page }) => page.evaluate(() => fetch("/"))', false],
])('whether %j uses requests: %s', (source, uses) => {
  const { requests, batches } = watchedBatches();
  batches.began('1', source);
  expect(requests.isOpen).toBe(uses);
});

test('requests close with the last batch that uses them', () => {
  const { requests, batches } = watchedBatches();
  for (const id of ['1', '2']) batches.began(id, 'page.request');
  for (const id of ['1', '3']) batches.answered(id);
  expect(requests.isOpen).toBe(true);
  batches.answered('2');
  expect(requests.isOpen).toBe(false);
});

test("a trace's name leads the client out of no folder", () => {
  const disk = new ClientDisk({ holds: () => true, zippedAsHar: () => true });
  const result = { traceName: '../../up' };
  expect(disk.checkResult({ id: '1', guid: 'tracing', method: 'tracingStartChunk' }, result)).toBe(true);
  expect(result.traceName).toBe('_.._up');
});
