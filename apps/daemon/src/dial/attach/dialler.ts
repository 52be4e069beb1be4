import type { LivenessLimits } from '@tabhold/liveness/liveness';
import { browserGuid } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import type { DialAttempt } from '../route.ts';
import { Meter } from '../wire/meter.ts';
import { type OpenSocket, SocketWire } from '../wire/socket-wire.ts';
import { type Address, asLocalhost } from './addresses.ts';
import { DialError } from './dial-error.ts';
import { type Discovery, discover, refusesHost } from './discovery.ts';
import { type Patience, type UpgradeOptions, upgrade } from './exchange.ts';
import { type Answer, notCdp, refusal } from './failures.ts';
import { KeptConnection } from './kept-connection.ts';
import { isSecure, type Network } from './network.ts';
import { twinOf } from './twin.ts';

/** However short `deadAfter` is, a handshake gets this long. */
const MIN_TIMEOUT_MS = 2000;

/** Turns the address of a browser's websocket into a wire. */
export class Dialler {
  readonly meter = new Meter();
  readonly #limits: LivenessLimits;
  readonly #compress: boolean;
  readonly #network: Network;
  /** Whether its wires may have a `twin`. Never again once the browser has asked its user. */
  #twins: boolean;
  readonly #kept = new KeptConnection();

  constructor(limits: LivenessLimits, options: Network & { compress: boolean; twins?: boolean }) {
    this.#limits = limits;
    this.#compress = options.compress;
    this.#network = { tunnel: options.tunnel, environment: options.environment };
    this.#twins = options.twins ?? false;
  }

  patience(signal: AbortSignal): Patience {
    return { ...this.#network, signal, timeoutMs: Math.max(MIN_TIMEOUT_MS, this.#limits.deadAfter) };
  }

  discover(endpoint: Address, signal: AbortSignal): Promise<Discovery> {
    return discover(endpoint, { ...this.patience(signal), keep: (socket) => this.#kept.keep(endpoint.url, socket) });
  }

  async open(address: Address, attempt: DialAttempt): Promise<SocketWire> {
    const patience = this.patience(attempt.signal);
    const answered = new AbortController();
    const held = async (): Promise<boolean> => {
      if (!(await asksUser(address, this.patience(answered.signal)))) return false;
      this.#twins = false;
      attempt.asksUser?.();
      attempt.waiting('you to allow remote debugging, in the prompt that the browser shows');
      return true;
    };
    try {
      const options = { ...patience, compress: this.#compress, held };
      let outcome = await this.#upgrade(address, options);
      const reached = 'status' in outcome && refusesHost(outcome) ? asLocalhost(address) : address;
      if (reached !== address) outcome = await upgrade(reached, options);
      if ('status' in outcome) throw upgradeRefusal(new URL(address.url), outcome);
      attempt.upgraded?.(outcome.guid);
      const toWire = (socket: OpenSocket): SocketWire => new SocketWire(socket, this.#limits, this.meter);
      return Object.assign(toWire(outcome), { twin: this.#twins ? twinOf(reached, options, toWire) : undefined });
    } finally {
      answered.abort();
    }
  }

  /** Like `open`, for an address that has never worked: any server can accept a websocket. */
  async openAndVerify(address: Address, attempt: DialAttempt): Promise<SocketWire> {
    const wire = await this.open(address, attempt);
    await this.#verify(wire, address, attempt);
    return wire;
  }

  /** Like `openAndVerify`, for an address that is all but sure to work. If it does not, the wire ends and says why. */
  async openAndVerifyLater(address: Address, attempt: DialAttempt): Promise<SocketWire> {
    const wire = await this.open(address, attempt);
    this.#verify(wire, address, attempt).catch(() => {});
    return wire;
  }

  async #verify(wire: SocketWire, address: Address, { signal }: DialAttempt): Promise<void> {
    const { host } = new URL(address.url);
    const giveUp = (): void => void wire.close('the endpoint did not answer as a browser');
    let timer: NodeJS.Timeout | undefined;
    const wrongAnswer = new Promise<never>((_, reject) => {
      const wrong = (): void => reject(notCdp('cdp', `${host} accepts a websocket, but does not answer CDP on it.`));
      timer = setTimeout(wrong, this.patience(signal).timeoutMs);
      wire.onmessage = (data) => isEvent(data) || wrong();
    });
    signal.addEventListener('abort', giveUp);
    try {
      const version = await Promise.race([
        wire.call<{ product?: string } | undefined>('Browser.getVersion'),
        wrongAnswer,
      ]);
      wire.product = version?.product ?? null;
    } catch (error) {
      giveUp();
      signal.throwIfAborted();
      throw verificationFailure(host, TabholdError.from(error));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  /**
   * A server may close a kept connection just as it is used, and then a new one is tried. So it serves only a URL that
   * names its browser: at any other, a second upgrade might start a second browser.
   */
  async #upgrade(address: Address, options: UpgradeOptions): Promise<OpenSocket | Answer> {
    const over = browserGuid(new URL(address.url).pathname) === null ? undefined : this.#kept.take(address.url);
    if (!over) return upgrade(address, options);
    let isHungUp = false;
    for (const event of ['end', 'error']) over.once(event, () => (isHungUp = true));
    return upgrade(address, { ...options, over }).catch((error: unknown) => {
      over.destroy();
      if (!isHungUp) throw error;
      return upgrade(address, options);
    });
  }
}

/** A held upgrade may be a hung browser, or Chrome waiting for its user. Only the latter answers 404 meanwhile. */
async function asksUser(address: Address, patience: Patience): Promise<boolean> {
  const url = new URL(address.url);
  // A provider may be slow to answer too, and may start a browser for each discovery.
  const mayBeChrome = url.pathname.endsWith('/devtools/browser') || (browserGuid(url.pathname) && !isSecure(url));
  if (!mayBeChrome) return false;
  return discover(address, patience).then(
    (found) => found.asksUser,
    () => false,
  );
}

function upgradeRefusal(url: URL, answer: Answer): DialError {
  if (answer.status !== 403 || !answer.body.includes('Connection rejected')) return refusal('upgrade', url, answer);
  return new DialError(
    'upgrade',
    'endpoint_forbidden',
    `Remote debugging was declined in the browser at ${url.host}.`,
    {
      fix: 'Run the command again, and choose Allow in the prompt that the browser shows.',
    },
  );
}

function isEvent(data: Buffer): boolean {
  const text = data.toString('latin1', 0, 200);
  return /"method"\s*:\s*"\w+\.\w+"/.test(text) && !text.includes('Browser.getVersion');
}

function verificationFailure(host: string, error: TabholdError): TabholdError {
  if (error instanceof DialError) return error;
  if (error.code === 'cdp_error') return notCdp('cdp', `${host} speaks CDP, but is not a browser.`);
  return new DialError('cdp', 'endpoint_unreachable', `${host} accepted the websocket, then closed it unanswered.`, {
    fix: "Check the browser behind it. With a hosted one, check the account's limits and that the session has not ended.",
  });
}
