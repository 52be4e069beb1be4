import { MAX_COMMAND_BYTES } from '@tabhold/broker/reach';
import type { Target } from '@tabhold/broker/state';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { CdpError, type Result } from '@tabhold/protocol/cdp/types';
import type { Earlier, On, Open, Reply } from '@tabhold/protocol/chain/chain';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { type Attached, OwnLane } from '../browsers/own-lane.ts';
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

/** A step of a chain, and what it comes to. Its patience begins when the steps before it have been answered. */
export class Planned<T, Step extends Earlier = Earlier> {
  constructor(
    readonly step: Step,
    readonly value: Promise<T>,
  ) {
    value.catch(() => {});
  }
}

/** A document, by which its origin's storage is reached. It may be one that is still to be shown. */
export interface Document {
  origin: string;
  page: On;
  world: Planned<unknown, Reply<Result<'Page.createIsolatedWorld'>>>;
}

export type TabDocument = Document & { page: Attached; frames: string[] };

type Running<T> = Planned<T, Reply<Result<'Runtime.callFunctionOn'>>>;
type Argument<Name extends keyof PageCalls> = Parameters<PageCalls[Name]>[0];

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
  readonly broker: BrokerHost;
  readonly #pagesByTargetId = new Map<string, Attached>();

  /** Lasts until `work` has ended. */
  static async lend<T>(session: Session, work: (access: StorageAccess) => Promise<T>): Promise<T> {
    const broker = await session.ready();
    return OwnLane.during(broker, (lane) => work(new StorageAccess(lane, session.contextId ?? undefined)));
  }

  /** Like `lend`, for work that a caller waits for. It fails if the link was lost meanwhile. */
  static during<T>(session: Session, work: (access: StorageAccess) => Promise<T>): Promise<T> {
    return session.browser.patiently(() =>
      StorageAccess.lend(session, async (access) => {
        const result = await work(access);
        // A lost link fails a page's calls as the page itself might, and `work` passes over those failures.
        if (access.lane.hasFailures) await access.lane.call('Browser.getVersion').result;
        return result;
      }),
    );
  }

  private constructor(
    readonly lane: OwnLane,
    readonly browserContextId: string | undefined,
  ) {
    this.broker = lane.broker;
  }

  /** One CDP session for each tab: each has worlds of its own, which last as long as the document. */
  attach(targetId: string): Attached {
    const page = this.#pagesByTargetId.get(targetId) ?? this.lane.attach(targetId);
    this.#pagesByTargetId.set(targetId, page);
    return page;
  }

  async detach(targetId: string): Promise<void> {
    const page = this.#pagesByTargetId.get(targetId);
    this.#pagesByTargetId.delete(targetId);
    await page?.address
      .then(({ sessionId }) => this.lane.call('Target.detachFromTarget', { sessionId }).result)
      .catch(() => {});
  }

  /** What a tab shows, if that is a web page, and the origins of the frames in its process. */
  async documentOf(targetId: string): Promise<TabDocument | undefined> {
    const originsIn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] =>
      [originOf(frame.url) ?? [], ...childFrames.map(originsIn)].flat();
    const page = this.attach(targetId);
    await page.address;
    const tree = this.lane.call('Page.getFrameTree', undefined, page);
    const world = this.worldIn(page, tree.get('frameTree', 'frame', 'id'));
    const [{ frameTree }] = await this.withinTabPatience(Promise.all([tree.result, world.step.result]));
    const origin = originOf(frameTree.frame.url);
    return origin ? { origin, page, world, frames: originsIn(frameTree) } : undefined;
  }

  worldIn(page: On, frameId: Open<string>, after: Planned<unknown>[] = []): Document['world'] {
    const params = { frameId, worldName: WORLD };
    return this.plan(after, (after) => this.lane.call('Page.createIsolatedWorld', params, page, { after }));
  }

  /** Runs a function of in-page/, unless the page has gone on to another origin. Its argument may be another's result. */
  run<Name extends keyof PageCalls>(
    { origin, page, world }: Document,
    name: Name,
    argument: Argument<Name> | Running<Argument<Name>>,
    after: Planned<unknown>[] = [],
  ): Running<Awaited<ReturnType<PageCalls[Name]>>> {
    const given = argument instanceof Planned ? argument.step.get('result', 'value') : JSON.stringify([argument]);
    const isTooLarge = typeof given === 'string' && Buffer.byteLength(JSON.stringify(given)) > MAX_COMMAND_BYTES;
    const params = {
      functionDeclaration: `async (origin, given) => {
        if (origin !== location.origin) throw new URIError();
        return JSON.stringify([await (${inPage[name]})(JSON.parse(given)[0])]);
      }`,
      // Without its argument it fails in the page, and so stops what was to follow it.
      arguments: [{ value: origin }, { value: isTooLarge ? '' : given }],
      executionContextId: world.step.get('executionContextId'),
      awaitPromise: true,
      silent: true,
    };
    const earlier = [world, ...after, ...(argument instanceof Planned ? [argument] : [])];
    const { step, value } = this.plan(earlier, (after) =>
      this.lane.call('Runtime.callFunctionOn', params, page, { after }),
    );
    const read = ({ result, exceptionDetails }: Result<'Runtime.callFunctionOn'>): never => {
      if (exceptionDetails) throw isTooLarge ? CdpError.saying('it is too large') : errorOf(result);
      return JSON.parse(result.value)[0] as never;
    };
    return new Planned(step, value.then(read));
  }

  /** A step that follows others. If one of those fails, so does this, and with the same error. */
  plan<T>(earlier: Planned<unknown>[], add: (after: Earlier[]) => Reply<T>): Planned<T, Reply<T>> {
    const step = add(earlier.map((one) => one.step));
    const begun = Promise.all(earlier.map(({ value }) => value));
    return new Planned(
      step,
      begun.then(() => this.within(step.result)),
    );
  }

  withinTabPatience<T>(answer: Promise<T>): Promise<T> {
    return this.within(answer, TAB_PATIENCE_MS + 4 * this.broker.roundTripMs);
  }

  async within<T>(answer: Promise<T>, patienceMs = WORK_PATIENCE_MS): Promise<T> {
    if (await this.lane.answeredWithin(answer, patienceMs)) return answer;
    throw new NoAnswer({ code: CdpErrorCode.failed, message: 'the page did not answer' });
  }
}

export function noStorage(message: string): NoStorage {
  return new NoStorage({ code: CdpErrorCode.failed, message });
}

/** The exception's message may quote what is stored. */
function errorOf({ className, description = '' }: Protocol.Runtime.RemoteObject): CdpError {
  if (className === 'URIError') return noStorage('another origin loaded');
  const [kind = 'an error'] = /^\w+Error\b/.exec(description) ?? [];
  if (kind === 'SecurityError') return noStorage('the browser denied access');
  return CdpError.saying(
    kind === 'BlockedError' ? 'a page keeps an older database open' : `the browser reported ${kind}`,
  );
}
