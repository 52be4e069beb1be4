import { isDeepStrictEqual } from 'node:util';
import { browserGuid } from '@tabhold/protocol/endpoint';
import { looksHosted } from '../hosted.ts';
import type { DialAttempt, LinkMemory, Route, RouteContext, Traffic } from '../route.ts';
import type { SocketWire } from '../wire/socket-wire.ts';
import type { Address } from './addresses.ts';
import { DialError, isNetworkFailure } from './dial-error.ts';
import { Dialler } from './dialler.ts';
import type { Discovery } from './discovery.ts';
import { endsAttempt } from './failures.ts';
import type { Tunnel } from './network.ts';

const KNOWN = 'route.known';
/** How long the answer that `identify` got still serves `dial`. A provider may start a browser for each discovery. */
const FRESH_MS = 5000;

/** The websocket that worked last. A browser's memory outlasts a move to another endpoint, so it says which one. */
interface Known {
  endpoint: Address;
  websocket: Address;
}

/** The way to a browser at a port or URL. */
export class UrlRoute implements Route {
  readonly prefersKeeper = true;
  readonly #endpoint: Address;
  readonly #url: URL;
  readonly #memory: LinkMemory;
  readonly #dialler: Dialler;
  #early: { discovery: Promise<Discovery>; at: number } | null = null;
  /** What the last discovery found. */
  discovery: Discovery | null = null;

  constructor(endpoint: Address, context: Pick<RouteContext, 'settings' | 'memory' | 'environment'>, tunnel?: Tunnel) {
    this.#endpoint = endpoint;
    this.#url = new URL(endpoint.url);
    this.#memory = context.memory;
    const { settings, environment } = context;
    this.#dialler = new Dialler(settings, { compress: true, tunnel, environment, twins: !looksHosted(endpoint.url) });
  }

  async identify(signal: AbortSignal): Promise<string | null> {
    if (this.#isWebsocket()) return browserGuid(this.#url.pathname);
    const discovery = this.#dialler.discover(this.#endpoint, signal);
    const [first] = (await discovery.catch(() => null))?.websockets ?? [];
    if (!signal.aborted) this.#early = { discovery, at: Date.now() };
    return first ? browserGuid(new URL(first.url).pathname) : null;
  }

  async dial(attempt: DialAttempt): Promise<SocketWire> {
    const known = this.#memory.read<Known>(KNOWN);
    if (known && isDeepStrictEqual(known.endpoint, this.#endpoint)) return this.#redial(known.websocket, attempt);
    return this.#isWebsocket() ? this.#dialWebsocket(attempt) : this.#dialDiscovered(attempt);
  }

  traffic(): Traffic {
    return this.#dialler.meter.read();
  }

  #isWebsocket(): boolean {
    return this.#url.protocol.startsWith('ws');
  }

  async #redial(known: Address, attempt: DialAttempt): Promise<SocketWire> {
    try {
      return await this.#dialler.open(known, attempt);
    } catch (error) {
      if (!(error instanceof DialError) || endsAttempt(error)) throw error;
      const url = new URL(known.url);
      if (url.host === this.#url.host && isNetworkFailure(error)) throw error;
      // A signed URL may only have expired. Any other refusal stands: asking again could prompt a person twice.
      if (error.code === 'endpoint_forbidden' && url.search === this.#url.search) throw error;
      if (this.#isWebsocket() && error.code !== 'not_cdp') throw error;
      return this.#dialDiscovered(attempt);
    }
  }

  /** A `ws://` URL may be the websocket itself, or only say where the browser is. */
  async #dialWebsocket(attempt: DialAttempt): Promise<SocketWire> {
    try {
      return await this.#dialFirstOf([this.#endpoint], attempt);
    } catch (error) {
      if (!(error instanceof DialError) || error.step !== 'upgrade' || endsAttempt(error)) throw error;
      const namesBrowser = this.#url.pathname.includes('/devtools/browser');
      // Chrome's own switch answers 403 to any other path, without asking its user.
      if (error.code !== 'not_cdp' && (error.code !== 'endpoint_forbidden' || namesBrowser)) throw error;
      const found = await this.#discover(attempt).catch(() => null);
      attempt.signal.throwIfAborted();
      if (!found || (error.code === 'endpoint_forbidden' && !found.asksUser)) throw error;
      if (browserGuid(this.#url.pathname) === null) return this.#dialFirstOf(found.websockets, attempt);
      throw new DialError(
        'upgrade',
        'not_cdp',
        `The browser at ${this.#url.host} is not the one that this URL names.`,
        {
          fix: `The id in the URL changes each time a browser starts. Attach to ${this.#url.origin} instead.`,
        },
      );
    }
  }

  async #dialDiscovered(attempt: DialAttempt): Promise<SocketWire> {
    return this.#dialFirstOf((await this.#discover(attempt)).websockets, attempt);
  }

  async #discover({ signal }: DialAttempt): Promise<Discovery> {
    const early = this.#early && Date.now() - this.#early.at < FRESH_MS ? this.#early.discovery : null;
    this.#early = null;
    this.discovery = await (early ?? this.#dialler.discover(this.#endpoint, signal));
    return this.discovery;
  }

  async #dialFirstOf(addresses: Address[], attempt: DialAttempt): Promise<SocketWire> {
    const failures: DialError[] = [];
    const namesBrowser = addresses.every(({ url }) => browserGuid(new URL(url).pathname) !== null);
    const isSure = attempt.asksWho && !this.#isWebsocket() && addresses.length === 1 && namesBrowser;
    for (const address of addresses) {
      try {
        const wire = await this.#dialler[isSure ? 'openAndVerifyLater' : 'openAndVerify'](address, attempt);
        this.#memory.write(KNOWN, { endpoint: this.#endpoint, websocket: address } satisfies Known);
        return wire;
      } catch (error) {
        if (!(error instanceof DialError) || endsAttempt(error)) throw error;
        failures.push(error);
      }
    }
    // A guess that only hit the wrong path says less than a refusal or a busy server does.
    throw failures.find((error) => error.code !== 'not_cdp' && !isNetworkFailure(error)) ?? failures[0];
  }
}
