import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from '../browsers/browser.ts';
import type { LinkGuards } from '../link/link.ts';
import type { Enforcer } from './enforcer.ts';
import type { Guard } from './guard.ts';
import { HandOver } from './hand-over.ts';
import { SideKeeper } from './side-keeper.ts';

const RETRY_MS = 1000;
const LOOK_AGAIN_MS = 250;

interface Uses {
  /** Of this browser's sessions that have a domain policy or exposed ports. */
  guards(): Guard[];
  enforcerOf(guard: Guard): Promise<Enforcer>;
}

/**
 * Keeps the guards of one browser in force from one daemon to the next. On a keeper link the enforcers' CDP sessions
 * outlast the daemon as they are, and a launched browser gets a keeper beside its link. The next daemon takes that
 * keeper over, and removes it when its own guards are in place.
 */
export class BrowserGuards {
  readonly #handOvers = new Set<HandOver>();
  #side: { keeper: SideKeeper; started: Promise<void> } | undefined;
  #inheritance: 'due' | 'under way' | 'done' = 'due';
  #left = false;

  constructor(
    private readonly browser: Browser,
    private readonly link: LinkGuards,
    private readonly uses: Uses,
  ) {
    let { broker } = browser;
    browser.on('state', (state) => {
      // A keeper that was given up during an outage is still in the browser.
      if (state === 'ready' && broker !== browser.broker && this.#inheritance === 'done') this.#inheritance = 'due';
      if (state === 'ready') broker = browser.broker;
      this.updateSoon();
    });
  }

  /** After a change of settings, tabs or sessions. Rejects if the guards would not outlast the daemon. */
  async update(): Promise<void> {
    if (this.#left) return;
    const { broker, state } = this.browser;
    this.link.wanted = this.uses.guards().length > 0;
    if (state === 'ready' && this.#inheritance === 'due') void this.#inherit();
    if (!this.link.wanted || state === 'gone') return this.#closeSide();
    if (!this.link.beside || !broker || state !== 'ready') return;
    this.#side ??= this.#openSide(this.link.beside);
    const { keeper, started } = this.#side;
    await started;
    keeper.update();
    await keeper.backstop.tree.answered(broker);
  }

  /** For an event, which may come in the middle of the broker's own step. */
  readonly updateSoon = (): void => {
    Promise.resolve()
      .then(() => this.update())
      .catch(() => {});
  };

  /** The daemon is stopping. With `hold`, the guards stay for the next; resolves to whether they do. */
  async leave(hold: boolean): Promise<boolean> {
    this.#left = true;
    const holder = this.#side?.keeper.link.guards ?? this.link;
    const isHeld = hold && (holder.hold() || this.#inheritance !== 'done');
    await Promise.all([this.#closeSide(), ...[...this.#handOvers].map(({ keeper }) => hold || keeper.remove())]);
    return isHeld;
  }

  #openSide(createLink: NonNullable<LinkGuards['beside']>): { keeper: SideKeeper; started: Promise<void> } {
    const lost = (): void => {
      if (this.#side?.keeper !== keeper) return;
      void this.#closeSide();
      setTimeout(this.updateSoon, RETRY_MS).unref();
    };
    const keeper: SideKeeper = new SideKeeper(createLink, this.uses.guards, lost);
    const started = keeper.start();
    started.catch(() => {
      if (this.#side?.keeper === keeper) void this.#closeSide();
    });
    return { keeper, started };
  }

  async #closeSide(): Promise<void> {
    const side = this.#side;
    this.#side = undefined;
    await side?.started.catch(() => {});
    await side?.keeper.close();
  }

  async #inherit(): Promise<void> {
    this.#inheritance = 'under way';
    try {
      for (const keeper of await this.link.inherit())
        this.#handOvers.add(new HandOver(keeper, this.uses.guards, this.uses.enforcerOf));
      await Promise.all([...this.#handOvers].map((handOver) => this.#complete(handOver)));
      this.#inheritance = 'done';
    } catch {
      // The link has dropped, and the keepers wait for its return.
      this.#inheritance = 'due';
      setTimeout(this.updateSoon, RETRY_MS).unref();
    } finally {
      this.#handOvers.clear();
    }
  }

  /** A hung tab keeps the old guard until it takes the new, or that keeper's patience runs out. */
  async #complete(handOver: HandOver): Promise<void> {
    const ended = handOver.ended.then(() => Promise.reject(new Error('the keeper or its socket has ended')));
    ended.catch(() => {});
    for (;;) {
      const unanswered = await Promise.race([this.#unanswered(), ended]);
      if (this.#left) return;
      handOver.dropScripts((tabId) => !unanswered.includes(tabId));
      if (unanswered.length === 0) break;
      await sleep(LOOK_AGAIN_MS);
    }
    // Without a keeper of our own, the enforcers still guard.
    await this.update().catch(() => {});
    if (!this.#left) await Promise.race([handOver.finish(), ended]);
  }

  async #unanswered(): Promise<string[]> {
    const { guards, enforcerOf } = this.uses;
    return (await Promise.all(guards().map(async (guard) => (await enforcerOf(guard)).apply()))).flat();
  }
}
