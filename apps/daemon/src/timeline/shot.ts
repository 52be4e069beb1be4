import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalClient } from '../sessions/local-client.ts';
import type { Session } from '../sessions/session.ts';

const REST_MS = 1000;
/** On a slow link the rest is so many round trips, to leave it to the clients. */
const REST_ROUND_TRIPS = 8;
/** Beside two round trips. A page is painted a little after the event that tells of it. */
const HURRY_MS = 400;
const HURRIED_REST_MS = 50;
const SCREENCAST = {
  format: 'jpeg',
  quality: 50,
  maxWidth: 960,
  maxHeight: 960,
  maxFramesInFlight: 1,
  sendLastFrame: true,
} as const;

/** Films one tab. Chromium sends a picture only when the tab has changed and the last is acknowledged. */
export class Shot {
  isCut = false;
  /** Resolves at the end of the latest hurry. */
  hurried: Promise<void> = Promise.resolve();
  readonly #client: Promise<LocalClient>;
  #hurriedUntil = 0;
  #rest = new AbortController();
  #lastJpeg = '';

  constructor(
    private readonly session: Session,
    targetId: string,
    private readonly keep: (jpeg: string) => void,
  ) {
    this.#client = session.openLocal();
    this.#client.then((client) => this.#film(client.once('close', this.cut), targetId)).catch(this.cut);
  }

  /** Ends the rest, and takes hardly any for a moment. */
  hurry(): void {
    const forMs = HURRY_MS + 2 * this.#roundTripMs;
    this.#hurriedUntil = performance.now() + forMs;
    this.hurried = sleep(forMs, undefined, { ref: false });
    this.#rest.abort();
    this.#rest = new AbortController();
  }

  readonly cut = (): void => {
    this.isCut = true;
    this.#client.then((client) => client.close()).catch(() => {});
  };

  get #roundTripMs(): number {
    return this.session.browser.broker?.roundTripMs ?? 0;
  }

  async #film(client: LocalClient, targetId: string): Promise<void> {
    const { sessionId } = await client.call('Target.attachToTarget', { targetId, flatten: true });
    client.on('event', ({ method, params }) => {
      if (method === 'Target.detachedFromTarget') client.close();
      if (method !== 'Page.screencastFrame') return;
      if (params.data !== this.#lastJpeg) this.keep(params.data);
      this.#lastJpeg = params.data;
      this.#takeRest()
        .then(() => client.call('Page.screencastFrameAck', { sessionId: params.sessionId }, sessionId))
        .catch(() => {});
    });
    await client.call('Page.startScreencast', SCREENCAST, sessionId);
  }

  #takeRest(): Promise<void> {
    const isHurried = performance.now() < this.#hurriedUntil;
    const restMs = isHurried ? HURRIED_REST_MS : Math.max(REST_MS, REST_ROUND_TRIPS * this.#roundTripMs);
    return sleep(restMs, undefined, { ref: false, signal: this.#rest.signal }).catch(() => {});
  }
}
