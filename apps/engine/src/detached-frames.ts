import type { CdpTransport } from '@tabhold/playwright/internals';
import { TARGET_CLOSED } from '@tabhold/protocol/cdp/envelope';

/** A frame's commands are failed just before or just after the news that it has gone. */
const FORGET_AFTER_MS = 1000;

/**
 * Chromium never answers the commands of a frame that has gone. The broker fails them, which Playwright would take for a
 * navigation. So this keeps those failures from it, and it ends the calls itself, with "Frame was detached".
 */
export function leaveDetachedFrames(inner: CdpTransport): CdpTransport {
  const frames = new Set<string | undefined>();
  const outer: CdpTransport = { send: (message) => inner.send(message), close: () => inner.close() };
  inner.onclose = (reason) => outer.onclose?.(reason);
  inner.onmessage = (message) => {
    const { method, params, error, sessionId } = message;
    if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'iframe') frames.add(params.sessionId);
    if (method === 'Target.detachedFromTarget') setTimeout(() => frames.delete(params.sessionId), FORGET_AFTER_MS);
    if (error?.message !== TARGET_CLOSED || !frames.has(sessionId)) outer.onmessage?.(message);
  };
  return outer;
}
