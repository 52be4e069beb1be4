import { connect } from 'node:net';
import { thisSystem } from '@tabhold/client/system';
import { browserGuid } from '@tabhold/protocol/endpoint';
import type { DialAttempt, Route, RouteContext, Traffic } from '../route.ts';
import type { SocketWire } from '../wire/socket-wire.ts';
import { noActivePort, readActivePort, staleActivePort, TURN_ON_DEBUGGING } from './active-port.ts';
import { DialError } from './dial-error.ts';
import { Dialler } from './dialler.ts';

interface Listed {
  folder: string;
  url: URL;
}

/** The way to a browser on this machine, by the port that it wrote into its profile folder. */
export class ProfileRoute implements Route {
  readonly prefersKeeper = false;
  /** Null for the user's own browser, whichever it is. */
  readonly #folder: string | null;
  readonly #headers: Record<string, string>;
  readonly #dialler: Dialler;
  #known: Listed | null = null;

  constructor(folder: string | null, headers: Record<string, string>, context: Pick<RouteContext, 'settings'>) {
    this.#folder = folder;
    this.#headers = headers;
    this.#dialler = new Dialler(context.settings, { compress: true });
  }

  async identify(): Promise<string | null> {
    const [first] = (await this.#read()).listed;
    return first && (await listens(first.url)) ? browserGuid(first.url.pathname) : null;
  }

  async dial(attempt: DialAttempt): Promise<SocketWire> {
    const { listed, unreadable } = await this.#read();
    for (const { folder, url } of listed) {
      try {
        const wire = await this.#dialler.openAndVerify({ url: url.href, headers: this.#headers }, attempt);
        this.#known = { folder, url };
        return wire;
      } catch (error) {
        if (!isStale(error)) throw error;
      }
    }
    if (unreadable[0]) throw unreadable[0];
    if (listed[0]) throw staleActivePort(listed[0].folder, listed[0].url);
    if (this.#folder !== null) throw await noActivePort(this.#folder);
    const message = 'No running Chrome, Chromium, Edge or Brave of yours has remote debugging on.';
    throw new DialError('endpoint', 'endpoint_unreachable', message, { fix: TURN_ON_DEBUGGING });
  }

  traffic(): Traffic {
    return this.#dialler.meter.read();
  }

  /** The browser that was reached last comes first, so that one started since does not take its place. */
  async #read(): Promise<{ listed: Listed[]; unreadable: unknown[] }> {
    const listed: Listed[] = [];
    const unreadable: unknown[] = [];
    for (const folder of this.#folder === null ? thisSystem().browsers.profiles : [this.#folder]) {
      try {
        const url = await readActivePort(folder);
        if (url && url.href === this.#known?.url.href) listed.unshift({ folder, url });
        else if (url) listed.push({ folder, url });
      } catch (error) {
        // One closed folder must not hide the other browsers, nor be blamed when the one that we had is away.
        if (this.#known === null || this.#known.folder === folder) unreadable.push(error);
      }
    }
    return { listed, unreadable };
  }
}

/** Nothing has the port any more, or another program or browser does. */
function isStale(error: unknown): boolean {
  return error instanceof DialError && (error.step === 'tcp' || error.code === 'not_cdp');
}

function listens(url: URL): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(Number(url.port), url.hostname);
    socket.on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}
