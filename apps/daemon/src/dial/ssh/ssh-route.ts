import type { SshEndpoint } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import type { AttachedSource } from '../../store/source.ts';
import { addressOf } from '../attach/addresses.ts';
import { DialError, isNetworkFailure } from '../attach/dial-error.ts';
import type { Discovery } from '../attach/discovery.ts';
import { UrlRoute } from '../attach/url-route.ts';
import type { DialAttempt, LinkMemory, Route, Traffic } from '../route.ts';
import type { SocketWire } from '../wire/socket-wire.ts';
import { RemoteChromium, type RemoteContext, usesLaunched } from './remote-chromium.ts';
import { SshHost } from './ssh-host.ts';

const REACHED = 'route.reached';

/** The way to a browser's port on a host that ssh reaches. With `launch`, a browser is started there, but only once. */
export class SshRoute implements Route {
  readonly prefersKeeper = true;
  readonly #host: string;
  readonly #launches: boolean;
  readonly #memory: LinkMemory;
  readonly #tunnel: SshHost;
  readonly #port: UrlRoute;
  readonly #chromium: RemoteChromium;

  constructor(
    endpoint: SshEndpoint,
    { headers, launch = false }: Pick<AttachedSource, 'headers' | 'launch'>,
    context: RemoteContext,
  ) {
    const url = new URL(`http://${endpoint.target}`);
    if (launch && !/^(localhost|127\.0\.0\.1)$/.test(url.hostname)) {
      throw new TabholdError('usage', `--launch starts a browser on ${endpoint.host} itself, not at ${url.hostname}.`, {
        fix: 'Give only a port after the slash, or name the other machine as the SSH host, with a ProxyJump.',
      });
    }
    const tunnel = new SshHost(endpoint, context);
    this.#tunnel = tunnel;
    this.#host = endpoint.host;
    this.#launches = launch;
    this.#memory = context.memory;
    this.#port = new UrlRoute(addressOf(url, headers), context, tunnel);
    this.#chromium = new RemoteChromium(endpoint, tunnel, context);
  }

  get discovery(): Discovery | null {
    return this.#port.discovery;
  }

  identify(signal: AbortSignal): Promise<string | null> {
    return this.#port.identify(signal);
  }

  dial(attempt: DialAttempt): Promise<SocketWire> {
    return this.#tunnel.inOneLogin(
      () => this.#dial(attempt),
      (wire) => this.#chromium.join(wire).then(() => usesLaunched(this.#memory)),
    );
  }

  traffic(): Traffic {
    return this.#port.traffic();
  }

  release(): Promise<void> {
    return this.#chromium.leave();
  }

  async #dial(attempt: DialAttempt): Promise<SocketWire> {
    try {
      return await this.#dialPort(attempt);
    } catch (error) {
      if (!this.#launches || !(error instanceof DialError) || error.step !== 'port') throw error;
    }
    if (this.#memory.read(REACHED)) {
      throw new TabholdError('browser_gone', `The browser on ${this.#host} has exited.`, {
        fix: 'Start again with `tabhold session new`.',
      });
    }
    attempt.signal.throwIfAborted();
    attempt.waiting(`Chromium to start on ${this.#host}`);
    await this.#chromium.start();
    return this.#dialPort(attempt);
  }

  async #dialPort(attempt: DialAttempt): Promise<SocketWire> {
    try {
      const wire = await this.#port.dial(attempt);
      this.#memory.write(REACHED, true);
      return wire;
    } catch (error) {
      // It speaks of localhost, which is not this machine.
      if (error instanceof DialError && !isNetworkFailure(error)) error.message = `On ${this.#host}: ${error.message}`;
      throw error;
    }
  }
}
