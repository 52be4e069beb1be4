import { CdpError, type EventParams } from '@tabhold/protocol/cdp/types';
import { FromViewer, type ToViewer } from '@tabhold/protocol/dashboard/live';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import type { WebSocket } from 'ws';
import type { CdpEvent, LocalClient } from '../../sessions/local-client.ts';
import type { Session } from '../../sessions/session.ts';
import { FreshInput } from './fresh-input.ts';
import { Screencast, type SendToTab } from './screencast.ts';
import { TakeOver } from './take-over.ts';

const CRASHED = 'The tab has crashed.';
const RELEASE_KEYS_TIMEOUT_MS = 2000;
/** Beside two round trips. A picture may be crossing. */
const INPUT_PATIENCE_MS = 3000;

interface Attachment {
  session: Session;
  client: LocalClient;
  sendToTab: SendToTab;
}

/** One person watching one tab. It is a client of its own, so all that it started in the browser ends with its socket. */
export class LiveView {
  #attachment: Attachment | undefined;
  #takeOver: { input: FreshInput; end(): Promise<void> } | undefined;
  #viewport = { width: 0, height: 0 };
  #onShown = (): void => {};

  constructor(
    private readonly sessions: { find(id: string): Session },
    private readonly socket: WebSocket,
    private readonly targetId: string,
  ) {
    socket.on('message', (data) => this.#receive(data.toString()));
    socket.on('close', () => void this.#leave());
  }

  async watch(sessionId: string): Promise<void> {
    try {
      await this.#attach(this.sessions.find(sessionId));
    } catch (thrown) {
      const { message, retryable, code } = TabholdError.from(thrown);
      if (thrown instanceof CdpError) this.end('This tab is not one of the session’s any more.', true);
      else this.end(message, !retryable && code !== 'outcome_unknown');
    }
  }

  async #attach(session: Session): Promise<void> {
    const client = await session.openLocal();
    let sessionId: string | undefined;
    const sendToTab: SendToTab = (method, params) => client.call(method, params, sessionId).then(ignore, ignore);
    this.#attachment = { session, client, sendToTab };
    if (this.socket.readyState !== this.socket.OPEN) return client.close();
    client.on('close', (closeReason) => this.end(`The view stopped: ${closeReason?.reason}.`, false));
    ({ sessionId } = await client.call('Target.attachToTarget', { targetId: this.targetId, flatten: true }));

    const { broker } = session.browser;
    if (broker?.targets.get(this.targetId)?.crashed) return this.end(CRASHED, false);
    this.#showDialog(broker?.dialogOf(this.targetId) ?? null);
    const screencast = new Screencast(sendToTab, (jpeg) => this.#show(jpeg));
    client.on('event', (event) => this.#onEvent(event, screencast));
    // Not awaited: a page that is busy, or shows a dialog, answers nothing but can still be pictured.
    void sendToTab('Page.enable');
    void screencast.start();
  }

  #onEvent({ method, params }: CdpEvent, screencast: Screencast): void {
    if (method === 'Page.screencastFrame') {
      this.#viewport = { width: params.metadata.deviceWidth, height: params.metadata.deviceHeight };
      screencast.frame(params);
    } else if (method === 'Page.javascriptDialogOpening') {
      this.#showDialog(params);
    } else if (method === 'Page.javascriptDialogClosed') {
      this.#showDialog(null);
    } else if (method === 'Inspector.targetCrashed') {
      this.end(CRASHED, false);
    } else if (method === 'Target.detachedFromTarget') {
      this.end('The tab was closed.', true);
    }
  }

  #receive(text: string): void {
    const message = parse(text);
    if (!message) this.end('The daemon did not understand this page. Reload it.', true);
    else if (message.type === 'shown') this.#onShown();
    else if (message.type === 'takeOver') void this.#switchTakeOver(message.on);
    else this.#takeOver?.input.add(message);
  }

  async #switchTakeOver(on: boolean): Promise<void> {
    const previous = this.#takeOver;
    if (!this.#attachment || on === Boolean(previous)) return;
    this.#takeOver = on ? this.#beginTakeOver(this.#attachment) : undefined;
    this.#attachment.session.report(on ? 'takeover.started' : 'takeover.ended', { targetId: this.targetId });
    await previous?.end();
  }

  #beginTakeOver({ session, sendToTab }: Attachment): { input: FreshInput; end(): Promise<void> } {
    const takeOver = new TakeOver(sendToTab, () => this.#viewport);
    const input = new FreshInput({
      // Not as the view's client, which the daemon would answer from memory.
      probe: async () => session.browser.broker?.call('Browser.getVersion').then(ignore, ignore),
      patienceMs: () => INPUT_PATIENCE_MS + 2 * (session.browser.broker?.roundTripMs ?? 0),
      play: (fresh) => takeOver.play(fresh),
      dropped: () => {
        void takeOver.end();
        this.#send({ type: 'dropped' });
      },
    });
    const giveBack = session.person.takeOver();
    const letGo = (): Promise<void> => input.settled().then(() => takeOver.end());
    return {
      input,
      end: () => pTimeout(letGo(), { milliseconds: RELEASE_KEYS_TIMEOUT_MS, message: false }).then(giveBack),
    };
  }

  #show(jpeg: Buffer): Promise<void> {
    this.socket.send(jpeg);
    return new Promise((resolve) => {
      this.#onShown = resolve;
    });
  }

  #showDialog(opened: EventParams<'Page.javascriptDialogOpening'> | null): void {
    const dialog = opened && { kind: opened.type, message: opened.message, defaultText: opened.defaultPrompt ?? '' };
    this.#send({ type: 'dialog', dialog });
  }

  #send(message: ToViewer): void {
    this.socket.send(JSON.stringify(message));
  }

  end(reason: string, final: boolean): void {
    this.#send({ type: 'ended', reason, final });
    this.socket.close();
  }

  async #leave(): Promise<void> {
    await this.#switchTakeOver(false);
    this.#attachment?.client.close();
  }
}

function parse(text: string): FromViewer | undefined {
  try {
    return FromViewer.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A command for a tab that is navigating or closing may fail. What matters of that arrives as an event. */
function ignore(): void {}
