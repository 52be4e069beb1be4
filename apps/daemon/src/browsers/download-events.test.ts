import { expect, test } from 'vitest';
import { readDownloadEvent } from './download-events.ts';

const read = (text: string) => readDownloadEvent(Buffer.from(text));

test.each([
  '{"method":"Browser.downloadWillBegin","params":{},"sessionId":"S"}',
  '{"method":"Page.loadEventFired","params":{},"method":"Browser.downloadWillBegin","sessionId":"S"}',
  '{"id":7,"result":{},"method":"Browser\\u002edownloadWillBegin","params":{},"sessionId":"S"}',
  '{"method":"Browser.\\u0064ownloadWillBegin","params":{},"sessionId":"S"}',
])("%s is a download's event", (text) => {
  expect(read(text)).toEqual({ method: 'Browser.downloadWillBegin', params: {}, sessionId: 'S' });
});

test('a message that only mentions one is not', () => {
  expect(read('{"id":7,"result":{"value":"Browser.downloadWillBegin \\u0041"}}')).toBeUndefined();
});
