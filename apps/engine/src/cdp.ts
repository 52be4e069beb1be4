import type { CdpTransport } from '@tabhold/playwright/internals';
import { MAX_DEPTH } from '@tabhold/protocol/cdp/json-scan';
import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';
import type { Method, Outcome, Params, Result } from '@tabhold/protocol/cdp/types';
import { Kind } from '@tabhold/protocol/engine/messages';
import { Opening } from './opening.ts';
import { post, receive } from './port.ts';

/** Far above any id that Playwright reaches. */
const FIRST_OWN_ID = 2 ** 30 + 2 ** 29;

const TOO_DEEP = { code: -32700, message: `Message is not usable: nested more than ${MAX_DEPTH} levels deep` };

const ownCalls = new PendingCalls(FIRST_OWN_ID);

export const opening = new Opening((message) => {
  if (message.id !== undefined && message.id >= FIRST_OWN_ID) ownCalls.settle(message.id, message as Outcome);
  else cdp.onmessage?.(message);
});

/** The engine's way to its broker client. */
export const cdp: CdpTransport = {
  send(message): void {
    if (isDeeper(message, MAX_DEPTH)) {
      queueMicrotask(() => opening.receive({ id: message.id, sessionId: message.sessionId, error: TOO_DEEP }));
    } else if (!opening.covers(message)) post(Kind.cdp, JSON.stringify(message));
  },
  close: () => post(Kind.done, ''),
};

receive(Kind.cdp, (text) => opening.receive(JSON.parse(text)));

/** A command of the engine's own, of which Playwright hears nothing. */
export function callCdp<M extends Method>(method: M, params: Params<M>, sessionId?: string): Promise<Result<M>> {
  return ownCalls.call((id) => cdp.send({ id, method, params: params as object, sessionId }));
}

/** Chromium's answer to such a command names no id. In the browser, no broker checks the command first. */
function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeper(member, levels - 1));
}
