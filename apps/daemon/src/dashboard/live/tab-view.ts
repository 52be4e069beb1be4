import { CdpError, type EventParams } from '@tabhold/protocol/cdp/types';
import type { Input, ToViewer } from '@tabhold/protocol/dashboard/live';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import type { CdpEvent, LocalClient } from '../../sessions/local-client.ts';
import type { Session } from '../../sessions/session.ts';
import { FreshInput } from './fresh-input.ts';
import { Screencast, type SendToTab } from './screencast.ts';
import { TakeOver } from './take-over.ts';

const CRASHED = 'The tab has crashed.';
const RELEASE_KEYS_TIMEOUT_MS = 2000;
/** Beside two round trips. A picture may be crossing. */
const INPUT_PATIENCE_MS = 3000;

interface Viewer {
  /** Resolves when the viewer has it. */
  show(jpeg: Buffer): Promise<void>;
  send(message: ToViewer): void;
  /** Closes the viewer's socket. */
  end(reason: string, final: boolean): void;
}

/** One tab of a live view. It is a client of its own, so all that it started in the browser ends with it. */
export class TabView {
  /** Undefined once it has turned away from this tab. */
  #viewer: Viewer | undefined;
  #client: LocalClient | undefined;
  #sessionId: string | undefined;
  #viewport = { width: 0, height: 0 };

  readonly #sendToTab: SendToTab = async (method, params) => {
    if (this.#sessionId) await this.#client?.call(method, params, this.#sessionId).catch(ignore);
  };
  readonly #takeOver = new TakeOver(this.#sendToTab, () => this.#viewport);
  readonly #input = new FreshInput({
    // Not as the view's client, which the daemon would answer from memory.
    probe: async () => this.session.browser.broker?.call('Browser.getVersion').then(ignore, ignore),
    patienceMs: () => INPUT_PATIENCE_MS + 2 * (this.session.browser.broker?.roundTripMs ?? 0),
    play: (fresh) => this.#takeOver.play(fresh),
    dropped: () => {
      void this.#takeOver.end();
      this.#viewer?.send({ type: 'dropped' });
    },
  });

  constructor(
    readonly session: Session,
    readonly targetId: string,
    viewer: Viewer,
  ) {
    this.#viewer = viewer;
    this.#attach().catch((thrown) => {
      const { message, retryable, code } = TabholdError.from(thrown);
      if (thrown instanceof CdpError) this.#gone('This tab is not one of the session’s any more.');
      else this.#viewer?.end(message, !retryable && code !== 'outcome_unknown');
    });
  }

  play(input: Input): void {
    this.#input.add(input);
  }

  /** Resolves when the input so far has been played, and no key or button is down. */
  letGo(): Promise<void> {
    const released = this.#input.settled().then(() => this.#takeOver.end());
    return pTimeout(released, { milliseconds: RELEASE_KEYS_TIMEOUT_MS, message: false });
  }

  async close(): Promise<void> {
    this.#viewer = undefined;
    await this.letGo();
    this.#client?.close();
  }

  async #attach(): Promise<void> {
    const { session, targetId } = this;
    const client = await session.openLocal();
    this.#client = client;
    if (!this.#viewer) return client.close();
    client.on('close', (closeReason) => this.#viewer?.end(`The view stopped: ${closeReason?.reason}.`, false));
    this.#sessionId = (await client.call('Target.attachToTarget', { targetId, flatten: true })).sessionId;

    const { broker } = session.browser;
    if (broker?.targets.get(targetId)?.crashed) return this.#viewer?.end(CRASHED, false);
    this.#showDialog(broker?.dialogOf(targetId) ?? null);
    const screencast = new Screencast(this.#sendToTab, async (jpeg) => this.#viewer?.show(jpeg));
    client.on('event', (event) => this.#onEvent(event, screencast));
    // Not awaited: a page that is busy, or shows a dialog, answers nothing but can still be pictured.
    void this.#sendToTab('Page.enable');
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
      this.#viewer?.end(CRASHED, false);
    } else if (method === 'Target.detachedFromTarget') {
      this.#gone('The tab was closed.');
    }
  }

  #showDialog(opened: EventParams<'Page.javascriptDialogOpening'> | null): void {
    const dialog = opened && { kind: opened.type, message: opened.message, defaultText: opened.defaultPrompt ?? '' };
    this.#viewer?.send({ type: 'dialog', dialog });
  }

  /** The socket stays open, as a login's popup that closes itself has not given the session back. */
  #gone(reason: string): void {
    this.#viewer?.send({ type: 'tabGone', reason });
    // A picture that was waiting its turn would show the tab as live again.
    void this.close();
  }
}

/** A command for a tab that is navigating or closing may fail. What matters of that arrives as an event. */
function ignore(): void {}
