import type { DispatcherConnection, Message, Server } from '@tabhold/playwright/internals';
import {
  type FromServer,
  type Greeting,
  type Note,
  OWN_GUID,
  type Requests,
  type ToServer,
} from '@tabhold/playwright/messages';
import { Presence } from '@tabhold/playwright/presence';
import type { EngineStart } from '@tabhold/protocol/engine/messages';
import { downloadsTo } from '@tabhold/protocol/engine/tasks';
import { cdp } from '../cdp.ts';
import { acceptPaths, addresseeOf, announcedTarget, connectOptions, holdAttempts, serveClient } from '../internals.ts';
import { core } from '../playwright.ts';
import { connectServer } from '../server.ts';
import { type BatchHost, runBatch } from './batch.ts';
import { type CdpListener, CdpWatch, type ServedRun } from './cdp-watch.ts';
import { awaitsElement, ElementWait, type WaitingRun } from './element-wait.ts';
import { performGesture } from './human/perform.ts';
import { Leftovers } from './leftovers.ts';
import { Origins } from './origins.ts';
import { type PageCall, Refs } from './refs.ts';
import { Settling } from './settling.ts';
import { logOf, requestsOf } from './under-way.ts';

type Send = (message: FromServer) => void;

type Handlers = {
  [Method in keyof Requests]: (
    params: Parameters<Requests[Method]>[0],
    run: StoppableRun | undefined,
  ) => ReturnType<Requests[Method]> | Promise<ReturnType<Requests[Method]>>;
};

interface StoppableRun extends ServedRun, WaitingRun {
  onStop: (() => void)[];
  /** What each of its calls that has said so waits for. */
  awaited: Map<PageCall, string[]>;
}

/** Returns the function that takes the executor's messages, of which the first must be `connect`. */
export function serveExecutor(
  start: EngineStart,
  connection: DispatcherConnection,
  send: Send,
): (message: ToServer) => void {
  let server: ScriptServer | undefined;
  return (message) => {
    server ??= new ScriptServer(start, connection, send, message.params);
    server.receive(message);
  };
}

/** Playwright's server half, with all that an executor needs done beside it. */
class ScriptServer {
  readonly #cdp: CdpWatch;
  readonly #refs: Refs;
  readonly #origins = new Origins();
  readonly #settling = new Settling();
  readonly #presence = new Presence();
  readonly #server: Promise<Server>;
  readonly #dispatch: (message: Message, run: StoppableRun | undefined) => void;
  #latestRun: StoppableRun | undefined;
  #downloads: 'off' | Promise<void> | 'on' = 'off';

  constructor(
    private readonly start: EngineStart,
    connection: DispatcherConnection,
    private readonly send: Send,
    { waitForTabMs, selectors, worlds, refCount }: Greeting,
  ) {
    const leftovers = new Leftovers(worlds, (world) => this.#note({ type: 'world', world }));
    this.#refs = new Refs(refCount, (count) => this.#note({ type: 'refCount', count }));
    const listener: CdpListener = {
      originOf: (command) => this.#origins.of(command),
      sending: (command, targetId) => leftovers.sending(command, targetId),
      event: (event, targetId) => leftovers.event(event, targetId, this.#cdp),
      detached: (targetId) => this.#note({ type: 'detached', targetId }),
    };
    this.#cdp = new CdpWatch(cdp, listener, this.#presence.takeOver);
    this.#server = connectServer(start, this.#cdp, connectOptions(waitForTabMs, selectors)).then(acceptPaths);
    this.#dispatch = this.#wire(connection, (message) => {
      const targetId = announcedTarget(connection, message);
      send(targetId ? { ...message, targetId } : message);
    });
    serveClient(core, connection, this.#server);
  }

  receive({ run: runId, patience, ...message }: ToServer): void {
    const run = runId === undefined ? undefined : this.#runOf(runId);
    if (run) run.patience = patience;
    if (message.guid === OWN_GUID) void this.#answer(message, run);
    else this.#dispatch(message, run);
  }

  async #answer({ id, method, params }: Message, run: StoppableRun | undefined): Promise<void> {
    try {
      this.send({ id, result: await this.#handlers[method as keyof Requests](params as never, run) });
    } catch (thrown) {
      this.send({ id, error: { code: 0, message: (thrown as Error).message } });
    }
  }

  readonly #handlers: Handlers = {
    connect: async () => void (await this.#server),
    enableDownloads: () => {
      this.#downloads = 'on';
    },
    setPerson: ({ person }) => this.#presence.set(person),
    findTab: async ({ targetId, attach }) => {
      if (this.#cdp.isAttached(targetId)) return 'attached';
      // Auto-attach does not offer the same target twice.
      if (attach && (await this.#cdp.attempt('Target.attachToTarget', { targetId, flatten: true }))) return 'attached';
      return (await this.#cdp.attempt('Target.getTargetInfo', { targetId })) ? 'detached' : 'gone';
    },
    stop: ({ run: runId }) => {
      const run = this.#runOf(runId);
      run.stopped = true;
      run.patience = undefined;
      for (const stop of run.onStop.splice(0)) stop();
      return this.#cdp.unansweredOf(run);
    },
    leave: ({ run }) => {
      this.#runOf(run).patience = undefined;
    },
    batch: (batch, run) => runBatch(batch, this.#hostFor(run)),
    'human.click': (gesture, run) => performGesture('human.click', gesture, this.#hostFor(run)),
    'human.fill': (gesture, run) => performGesture('human.fill', gesture, this.#hostFor(run)),
    'human.type': (gesture, run) => performGesture('human.type', gesture, this.#hostFor(run)),
  };

  #hostFor(run: StoppableRun | undefined): BatchHost {
    return {
      presence: this.#presence,
      serve: (deliver) => {
        const connection = new core.server.DispatcherConnection(true);
        const dispatch = this.#wire(connection, deliver);
        return { send: (message) => dispatch(message, run), end: serveClient(core, connection, this.#server) };
      },
      note: (note) => this.#note(note),
      enableDownloads: () => this.#enableDownloads(),
      stopped: new Promise((resolve) => (run?.stopped ? resolve() : run?.onStop.push(resolve))),
    };
  }

  /** Puts refs, waits and origins between one client half and the server half. Returns the way in. */
  #wire(
    connection: DispatcherConnection,
    deliver: (message: Message) => void,
  ): (message: Message, run?: StoppableRun) => void {
    const waitingById = new Map<Message['id'], (reply: Message) => void>();
    connection.onmessage = (message) => (waitingById.get(message.id) ?? deliver)(message);
    const ask = (message: Message): Promise<Message> =>
      new Promise<Message>((resolve) => {
        waitingById.set(message.id, resolve);
        void connection.dispatch(message);
      }).finally(() => waitingById.delete(message.id));

    const answer = async (call: PageCall, run: StoppableRun | undefined): Promise<Message> => {
      const { id, guid, params } = call.message;
      if (params.look?.settled) {
        const warnings = await this.#settling.of(call.page, run?.earlierRequests.get(call.page));
        if (run?.stopped) throw new Error('The run ended.');
        return this.#refs.answer(call, ask, warnings);
      }
      const withRefs = (message: Message): Promise<Message> =>
        this.#refs.concerns({ ...call, message }) ? this.#refs.answer({ ...call, message }, ask) : ask(message);
      if (!run || !awaitsElement(call)) return withRefs(call.message);
      return new ElementWait(call, run, {
        presence: this.#presence,
        ask: withRefs,
        log: () => logOf(connection, id),
        abort: () => void connection.dispatch({ guid, method: '__abort__', params: { id, reason: 'It gave up.' } }),
        tell: (lines) => this.#tellAwaited(run, call, lines),
      }).answer();
    };

    const dispatch = (message: Message, run: StoppableRun | undefined): void => {
      const { type, page } = addresseeOf(connection, message.guid);
      if (page) holdAttempts(page, () => this.#presence.takeOver.over);
      if (page && run && !run.earlierRequests.has(page)) run.earlierRequests.set(page, new Set(requestsOf(page)));
      const answered = this.#origins.serve(message, run && { run, raw: type === 'CDPSession' }, async () => {
        const call = page && { message, type, page };
        const failed = ({ name, message: why }: Error): Message => ({
          id: message.id,
          error: { error: { name, message: why } },
        });
        if (call && (awaitsElement(call) || this.#refs.concerns(call))) deliver(await answer(call, run).catch(failed));
        else await connection.dispatch(message);
      });
      if (page) this.#settling.track(page, message.method ?? '', answered);
    };
    return (message, run) => {
      // The click that starts a download must not overtake the command that says where downloads go.
      if (this.#downloads instanceof Promise) void this.#downloads.then(() => dispatch(message, run));
      else dispatch(message, run);
    };
  }

  #tellAwaited(run: StoppableRun, call: PageCall, lines: string[] | undefined): void {
    if (lines) run.awaited.set(call, lines);
    else run.awaited.delete(call);
    this.#note({ type: 'awaited', run: run.id, lines: [...run.awaited.values()].flat() });
  }

  /** `noDefaults` leaves downloads where the browser puts them, which is right until a script or a batch asks for one. */
  #enableDownloads(): void {
    if (this.#downloads !== 'off') return;
    this.#downloads = this.#cdp.attempt('Browser.setDownloadBehavior', downloadsTo(this.start.folder)).then(() => {
      this.#downloads = 'on';
    });
  }

  /** Runs go one at a time, so only the latest can be named. */
  #runOf(id: string): StoppableRun {
    if (this.#latestRun?.id !== id) {
      this.#latestRun = { id, stopped: false, onStop: [], awaited: new Map(), earlierRequests: new WeakMap() };
    }
    return this.#latestRun;
  }

  #note(note: Note): void {
    this.send({ guid: OWN_GUID, note });
  }
}
