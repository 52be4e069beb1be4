import { FromViewer, type ToViewer } from '@tabhold/protocol/dashboard/live';
import { TabholdError } from '@tabhold/protocol/errors';
import type { WebSocket } from 'ws';
import type { Session } from '../../sessions/session.ts';
import { TabView } from './tab-view.ts';

/** One person watching a session, one tab at a time. A take-over is of the session, so it lasts from tab to tab. */
export class LiveView {
  #tab: TabView | undefined;
  #giveBack: (() => void) | undefined;
  /** Until no key is down in a tab that the person has left. */
  #released: Promise<unknown> = Promise.resolve();
  #onShown = (): void => {};

  constructor(
    private readonly sessions: { find(id: string): Session },
    private readonly socket: WebSocket,
  ) {
    socket.on('message', (data) => this.#receive(data.toString()));
    socket.on('close', () => {
      this.#switchTakeOver(false);
      this.#leaveTab();
    });
  }

  open(sessionId: string, targetId: string): void {
    try {
      this.#watch(this.sessions.find(sessionId), targetId);
    } catch (thrown) {
      const { message, retryable } = TabholdError.from(thrown);
      this.end(message, !retryable);
    }
  }

  end(reason: string, final: boolean): void {
    this.#send({ type: 'ended', reason, final });
    this.socket.close();
  }

  #watch(session: Session, targetId: string): void {
    if (targetId === this.#tab?.targetId) return;
    this.#leaveTab();
    this.#send({ type: 'watching', targetId });
    this.#tab = new TabView(session, targetId, {
      show: (jpeg) => this.#show(jpeg),
      send: (message) => this.#send(message),
      end: (reason, final) => this.end(reason, final),
    });
  }

  #leaveTab(): void {
    this.#released = Promise.all([this.#released, this.#tab?.close()]);
  }

  #receive(text: string): void {
    const message = parse(text);
    if (!message) this.end('The daemon did not understand this page. Reload it.', true);
    else if (!this.#tab) return;
    else if (message.type === 'shown') this.#onShown();
    else if (message.type === 'watch') this.#watch(this.#tab.session, message.targetId);
    else if (message.type === 'takeOver') this.#switchTakeOver(message.on);
    else if (this.#giveBack) this.#tab.play(message);
  }

  #switchTakeOver(on: boolean): void {
    const giveBack = this.#giveBack;
    if (!this.#tab || on === Boolean(giveBack)) return;
    const { session, targetId } = this.#tab;
    this.#giveBack = on ? session.person.takeOver() : undefined;
    session.report(on ? 'takeover.started' : 'takeover.ended', { targetId });
    if (giveBack) void Promise.all([this.#released, this.#tab.letGo()]).then(giveBack);
  }

  #show(jpeg: Buffer): Promise<void> {
    this.socket.send(jpeg);
    return new Promise((resolve) => {
      this.#onShown = resolve;
    });
  }

  #send(message: ToViewer): void {
    this.socket.send(JSON.stringify(message));
  }
}

function parse(text: string): FromViewer | undefined {
  try {
    return FromViewer.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
