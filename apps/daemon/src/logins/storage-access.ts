import { MAX_COMMAND_BYTES } from '@tabhold/broker/reach';
import type { Address, Target } from '@tabhold/broker/state';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { CdpError } from '@tabhold/protocol/cdp/types';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { attachTo, onOwnLane } from '../browsers/own-lane.ts';
import type { Session } from '../sessions/session.ts';
import type { PageCalls } from './page-calls.ts';
import { originOf } from './sites.ts';

const inPage: PageCalls = {
  ...require('./in-page/changes.ts'),
  ...require('./in-page/databases.ts'),
  ...require('./in-page/files.ts'),
  ...require('./in-page/frames.ts'),
  ...require('./in-page/items.ts'),
};

/** The page's own scripts see nothing of what runs in it. */
export const WORLD = 'tabhold-logins';
export const NO_BODIES = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 };

/** A tab that takes longer is hung, or shows a dialog. */
const TAB_PATIENCE_MS = 2500;
/** For a new process to start, or a large database to be read. */
const WORK_PATIENCE_MS = 30_000;

export class NoAnswer extends CdpError {}
/** The browser does not let the origin store anything, or does not show it at all. */
export class NoStorage extends CdpError {}

/** A document, by which its origin's storage is reached. */
export interface Document {
  origin: string;
  page: Address;
  contextId?: number;
}

/** A session's tabs, without those in contexts that its clients made. */
export function ownTabs(session: Session): Target[] {
  const targets = session.browser.broker?.targets;
  return [...session.tabs.keys()].flatMap((targetId) => targets?.get(targetId) ?? []).filter(({ maker }) => !maker);
}

/**
 * Reaches the storage of a session's browser context. It is no client of the broker, because a client's arrival gives
 * a tab the focus, which the page would notice. A method rejects with a `CdpError` if the page does not do its part.
 */
export class StorageAccess {
  readonly #pagesByTargetId = new Map<string, Promise<Address>>();

  /** Lasts until `work` has ended. */
  static async lend<T>(session: Session, work: (access: StorageAccess) => Promise<T>): Promise<T> {
    const broker = await session.ready();
    return onOwnLane(broker, (browser) => work(new StorageAccess(broker, browser, session.contextId ?? undefined)));
  }

  /** Like `lend`, for work that a caller waits for. It fails if the link was lost meanwhile. */
  static during<T>(session: Session, work: (access: StorageAccess) => Promise<T>): Promise<T> {
    return session.browser.patiently(() =>
      StorageAccess.lend(session, async (access) => {
        const result = await work(access);
        // A lost link fails a page's calls as the page itself might, and `work` passes over those failures.
        await access.broker.call('Browser.getVersion', undefined, access.browser);
        return result;
      }),
    );
  }

  private constructor(
    readonly broker: BrokerHost,
    readonly browser: Address,
    readonly browserContextId: string | undefined,
  ) {}

  /** One CDP session for each tab: each has worlds of its own, which last as long as the document. */
  attach(targetId: string): Promise<Address> {
    const page = this.#pagesByTargetId.get(targetId) ?? attachTo(this.broker, this.browser, targetId);
    this.#pagesByTargetId.set(targetId, page);
    return page;
  }

  async detach(targetId: string): Promise<void> {
    const page = this.#pagesByTargetId.get(targetId);
    this.#pagesByTargetId.delete(targetId);
    await page
      ?.then(({ sessionId }) => this.broker.call('Target.detachFromTarget', { sessionId }, this.browser))
      .catch(() => {});
  }

  /** What a tab shows, if that is a web page, and the origins of the frames in its process. */
  documentOf(targetId: string): Promise<(Document & { frames: string[] }) | undefined> {
    const originsIn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] =>
      [originOf(frame.url) ?? [], ...childFrames.map(originsIn)].flat();
    const look = async (): Promise<(Document & { frames: string[] }) | undefined> => {
      const page = await this.attach(targetId);
      const { frameTree } = await this.broker.call('Page.getFrameTree', undefined, page);
      const origin = originOf(frameTree.frame.url);
      if (!origin) return undefined;
      return { ...(await this.documentIn({ id: frameTree.frame.id, origin, page })), frames: originsIn(frameTree) };
    };
    return this.withinTabPatience(look());
  }

  async documentIn({ id, origin, page }: { id: string; origin: string; page: Address }): Promise<Document> {
    const world = await this.broker.call('Page.createIsolatedWorld', { frameId: id, worldName: WORLD }, page);
    return { origin, page, contextId: world.executionContextId };
  }

  /** Runs a function of in-page/, unless the page has gone on to another origin. */
  async run<Name extends keyof PageCalls>(
    { origin, page, contextId }: Document,
    name: Name,
    argument: Parameters<PageCalls[Name]>[0],
  ): Promise<Awaited<ReturnType<PageCalls[Name]>>> {
    const expression = `(async ([origin, argument]) => {
      if (origin !== location.origin) throw new URIError();
      return JSON.stringify([await (${inPage[name]})(argument)]);
    })(JSON.parse(${JSON.stringify(JSON.stringify([origin, argument]))}))`;
    if (Buffer.byteLength(JSON.stringify(expression)) > MAX_COMMAND_BYTES) throw CdpError.saying('it is too large');
    const call = { expression, contextId, awaitPromise: true, silent: true };
    const { result, exceptionDetails } = await this.within(this.broker.call('Runtime.evaluate', call, page));
    if (!exceptionDetails) return JSON.parse(result.value)[0];
    // The exception's message may quote what is stored.
    if (result.className === 'URIError') throw noStorage('another origin loaded');
    const [kind = 'an error'] = /^\w+Error\b/.exec(result.description ?? '') ?? [];
    if (kind === 'SecurityError') throw noStorage('the browser denied access');
    throw CdpError.saying(
      kind === 'BlockedError' ? 'a page keeps an older database open' : `the browser reported ${kind}`,
    );
  }

  withinTabPatience<T>(answer: Promise<T>): Promise<T> {
    return this.within(answer, TAB_PATIENCE_MS + 4 * this.broker.roundTripMs);
  }

  async within<T>(answer: Promise<T>, patienceMs = WORK_PATIENCE_MS): Promise<T> {
    if (await this.broker.answeredWithin(answer, patienceMs, this.browser)) return answer;
    throw new NoAnswer({ code: CdpErrorCode.failed, message: 'the page did not answer' });
  }
}

export function noStorage(message: string): NoStorage {
  return new NoStorage({ code: CdpErrorCode.failed, message });
}
