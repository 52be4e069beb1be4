import type { CloseFrame } from '@tabhold/protocol/api/events';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { WebSocket } from 'ws';

/** Above Chromium's own limit, so that a command just over that gets an error and not a closed bridge. */
export const MAX_FRAME_BYTES = 128 * 2 ** 20;

const BAD_FRAME_REASONS: Record<number, string> = {
  [CloseCode.badText]: 'a text frame was not valid UTF-8',
  [CloseCode.tooLarge]: 'a message was larger than 128 MiB',
};

/** A websocket that remembers the close frame that it sent. ws answers a close frame, and a bad one, by calling `close` itself. */
export class ClientSocket extends WebSocket {
  sent: CloseFrame | null = null;

  override close(code?: number, reason?: string | Buffer): void {
    const isEcho = code === undefined || Buffer.isBuffer(reason);
    const words = isEcho ? reason : (reason ?? BAD_FRAME_REASONS[code] ?? 'a frame broke the websocket protocol');
    if (this.readyState === WebSocket.OPEN) this.sent = { code: code ?? 1005, reason: words?.toString() ?? '' };
    super.close(code, words);
  }
}
