import { createRequire } from 'node:module';
import type { Core, Message } from '@tabhold/playwright/internals';
import { expect, test } from 'vitest';
import { answerEveryCall } from './replies.ts';

const core: Core = createRequire(import.meta.url)('playwright-core/lib/coreBundle');

test('a reply that cannot be encoded becomes an error, which an assertion shows too', async () => {
  const connection = new core.server.DispatcherConnection();
  const sent: Message[] = [];
  answerEveryCall(connection);
  connection.onmessage = (message) => {
    if (!('errorDetails' in message)) throw new RangeError('Invalid string length');
    sent.push(message);
  };

  await connection.dispatch({ id: 7, guid: 'gone', method: 'title' });

  const message = "The call has run, but tabhold's engine could not send its outcome: Invalid string length";
  expect(sent).toEqual([
    { id: 7, error: { error: { name: 'Error', message } }, errorDetails: { customErrorMessage: message } },
  ]);
});
