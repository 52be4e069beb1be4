import type { Claims } from '@tabhold/broker/targets';
import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';
import { TabholdError } from '@tabhold/protocol/errors';
import { PAUSE_NEW_TARGETS } from '../attached/target-tree.ts';
import type { Lane, Link, LinkListener } from '../link/link.ts';
import { Backstop } from './backstop.ts';
import type { Guard } from './guard.ts';

const ignore = (): void => {};

/**
 * A keeper beside a direct link, which holds nothing but a backstop. The clients' messages do not pass it, and nor
 * do the requests of sessions without a guard.
 */
export class SideKeeper {
  readonly link: Link;
  readonly backstop: Backstop;
  readonly #calls = new PendingCalls();
  #lane: Lane | undefined;

  constructor(
    createLink: (listener: LinkListener) => Link,
    private readonly guards: () => Guard[],
    private readonly lost: () => void,
  ) {
    this.backstop = new Backstop(this, guards);
    const message = (data: Buffer): void => {
      const parsed = JSON.parse(data.toString());
      if (parsed.method) this.backstop.hear(parsed);
      else this.#calls.settle(parsed.id, parsed);
    };
    this.link = createLink({ message, dropped: lost, retryNow: ignore });
  }

  async start(): Promise<void> {
    // The link beside it has just recognised the browser.
    await this.link.connect({ signal: new AbortController().signal, waiting: ignore, recognise: async () => {} });
    // Not the control lane, whose overflow while the daemon is away would end the keeper.
    this.#lane = this.link.openLane({ overflowed: this.lost });
    this.update();
    const { sessionId } = (await this.send('Target.attachToBrowserTarget')) as { sessionId: string };
    await this.send('Target.setAutoAttach', PAUSE_NEW_TARGETS, sessionId);
  }

  /** The keeper itself releases each new target that is not claimed. */
  update(): void {
    const sessions = this.guards().map(({ session }) => session);
    const tabs: Claims['tabs'] = new Map(
      sessions.flatMap(({ id: sessionId, label, tabs }) =>
        [...tabs].map(([targetId, { opened }]) => [targetId, { sessionId, label, opened }] as const),
      ),
    );
    this.link.claim({ tabs, contexts: new Set(sessions.flatMap(({ contextId }) => contextId ?? [])), allTabs: false });
    this.backstop.applyAll();
  }

  send(method: string, params?: object, sessionId?: string): Promise<unknown> {
    return this.#calls.call((id) =>
      this.#lane?.send({ id, method, sessionId, data: Buffer.from(JSON.stringify({ id, method, params, sessionId })) }),
    );
  }

  async close(): Promise<void> {
    this.#calls.abandon(new TabholdError('browser_unavailable', 'The keeper has ended.'));
    await this.link.close({ release: false, cause: 'it is no longer needed' });
  }
}
