import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import { failureOf } from '@tabhold/protocol/engine/messages';

/**
 * Playwright encodes an error's details, and sends each reply, outside the part of a call whose failures it reports.
 * What is thrown there would leave the client waiting for ever. This changes every connection of the class.
 */
export function answerEveryCall(connections: DispatcherConnection): void {
  const { dispatch } = connections;
  connections.dispatch = function (message: Message): Promise<void> {
    return dispatch.call(this, message).catch((error: Error) => {
      // Such as `__abort__`, which get no reply.
      if (message.id === undefined || message.method?.startsWith('__')) return;
      const why = `The call has run, but tabhold's engine could not send its outcome: ${error.message}`;
      this.onmessage({ id: message.id, ...failureOf(why) });
    });
  };
}
