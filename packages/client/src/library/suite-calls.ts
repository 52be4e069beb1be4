import type { Browser } from '@playwright/test';
import { awake } from '@tabhold/protocol/time/awake';
import type { Outages } from './outages.ts';

/** These only wait and look, so nothing happens twice if one is made again. */
const WAIT = /^(expect|expectScreenshot|waitForSelector|waitForFunction)$/;
const SESSION_SET = /run `tabhold session set \S+ ((?:--expose \d+ ?)+)`/;

/** Which of the two has a call's timeout depends on Playwright's version. */
type Arguments = [params: { timeout?: number } | undefined, options: { timeout?: number }];

interface Connection {
  sendMessageToServer(object: unknown, method: string, ...rest: Arguments): Promise<unknown>;
}

/**
 * An assertion counts its time in the browser, where an outage does not stop the clock, but does keep the page from
 * an exposed server. So one that runs out of time across an outage gets its time again.
 */
export function watchCalls(browser: Browser, outagesSoFar: () => Promise<Outages | undefined>): void {
  const connection: Connection = Reflect.get(browser, '_connection');
  const send = connection.sendMessageToServer.bind(connection);
  connection.sendMessageToServer = async (object, method, params, options) => {
    for (let isFirst = true; ; isFirst = false) {
      const began = awake.now();
      try {
        return await send(object, method, params, options);
      } catch (thrown) {
        const error = thrown as Error & { details?: { timedOut?: boolean } };
        const timedOut = error.name === 'TimeoutError' || error.details?.timedOut;
        const outages = WAIT.test(method) && timedOut ? await outagesSoFar() : undefined;
        const dueAt = began + (options.timeout ?? params?.timeout ?? 0);
        // A slow browser looks like a silence too, and would do so each time.
        if (outages?.since(began) || (isFirst && outages?.heldUp(dueAt))) continue;
        if (SESSION_SET.test(error.message)) error.message = error.message.replace(SESSION_SET, adviceForSuite);
        throw error;
      }
    }
  };
}

/** A worker's session has ended by the time that anybody reads of its failure. */
function adviceForSuite(_command: string, flags: string): string {
  const port = flags.split(' ').at(-1);
  return `add ${port} to \`use: { tabholdOptions: { expose: [] } }\`, which is a suite's --expose`;
}
