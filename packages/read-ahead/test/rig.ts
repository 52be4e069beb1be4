// Clients, both ends of read-ahead and a model of one tab, wired together in memory, on a clock of their own.

import { createHash } from 'node:crypto';
import type { Clock } from '@tabhold/channel/clock';
import { Habits } from '../src/habits.ts';
import { KNOWN_FUNCTIONS } from '../src/known-functions.ts';
import { type Account, Reader } from '../src/reader.ts';
import { Runner } from '../src/runner.ts';

const PLACE = { id: 'S', top: { targetId: 'T' } };
export const KNOWN = 'a function of the library';
export const [MAIN, OWN] = [1, 2];

/** Makes `KNOWN` a known function, in either world. */
export function hash(text: string): string {
  const isKnown = /^\["(own|main)"/.test(text) && text.includes(KNOWN);
  return isKnown ? [...KNOWN_FUNCTIONS.keys()][0] : createHash('sha256').update(text).digest('hex');
}

export class Rig implements Clock {
  readonly place = PLACE;
  readonly account: Account;
  /** Every command that reached the page. */
  readonly ran: { method: string; params: any; isAhead: boolean }[] = [];
  readonly objects = new Set<string>();
  /** Counts the page's changes. Each result and event says what it was. */
  version = 0;
  /** The version after the latest write of which any client has had the reply. */
  told = 0;
  /** Commands of these methods fail, or take this long. */
  readonly failing = new Set<string>();
  readonly slowMs = new Map<string, number>();
  readonly clients: Client[] = [];
  readonly runner = new Runner<Client>({
    toBrowser: (command) => this.#run(undefined, JSON.parse(command)),
    toDaemon: (client, message) => client.down(message),
    release: (_, objectId) => this.objects.delete(objectId),
    spoilt: (client, triggerId) => this.cross(() => client.reader.discard(triggerId)),
  });
  #now = 0;
  #lastId = 0;
  #lastObject = 0;
  #document = 1;
  #mendedAt = 0;
  #tasks: { at: number; task(): void }[] = [];

  constructor(
    public roundTripMs = 300,
    habits = new Habits(hash),
  ) {
    this.account = { habits, hits: 0, wasted: 0, earlyInputs: 0, roundTripMs: () => this.roundTripMs };
  }

  now(): number {
    return this.#now;
  }

  after(ms: number, task: () => void): () => void {
    const entry = { at: this.#now + ms, task };
    this.#tasks.splice(this.#tasks.findLastIndex(({ at }) => at <= entry.at) + 1, 0, entry);
    return () => {
      this.#tasks = this.#tasks.filter((other) => other !== entry);
    };
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Runs the clock until nothing is left to do, and says how many round trips the work took. It has to have ended. */
  async play(work: () => Promise<unknown>): Promise<number> {
    const start = this.#now;
    let end: number | undefined;
    const done = work().finally(() => {
      end = this.#now;
    });
    done.catch(() => {});
    for (;;) {
      await new Promise((resolve) => process.nextTick(resolve));
      const next = this.#tasks.shift();
      if (!next) break;
      this.#now = next.at;
      next.task();
    }
    if (end === undefined) throw new Error('A command was never answered.');
    await done;
    return Math.round((end - start) / this.roundTripMs);
  }

  /** `lagMs` delays what comes down its lane, as a backlog would. */
  connect(lagMs = 0): Client {
    const client = new Client(this, lagMs);
    this.clients.push(client);
    for (const event of this.#contexts()) client.reader.hear(JSON.stringify({ ...event, sessionId: PLACE.id }));
    return client;
  }

  /** Nothing crosses for this long, and nothing is lost. */
  cut(ms: number): void {
    this.#mendedAt = Math.max(this.#mendedAt, this.#now + ms);
  }

  cross(arrive: () => void, lagMs = 0): void {
    this.after(Math.max(0, this.#mendedAt - this.#now) + this.roundTripMs / 2 + lagMs, arrive);
  }

  /** The page changes by itself, and says so. */
  change(): void {
    this.#emit({ method: 'Runtime.consoleAPICalled', params: { version: ++this.version } });
  }

  navigate(): void {
    this.#document++;
    this.objects.clear();
    this.#emit({ method: 'Runtime.executionContextsCleared', params: { version: ++this.version } });
    for (const event of this.#contexts()) this.#emit(event);
  }

  nextId(): number {
    return ++this.#lastId;
  }

  toKeeper(client: Client, command: any): void {
    if (!this.runner.admit(client, command, PLACE)) return;
    this.runner.acted(client, command.method, PLACE);
    this.#run(client, command);
  }

  #contexts() {
    return [MAIN, OWN].map((id) => {
      const auxData = { isDefault: id === MAIN, frameId: 'F' };
      const name = id === MAIN ? '' : '__puppeteer_utility_world__';
      const context = { id, uniqueId: `${this.#document}.${id}`, name, auxData };
      return { method: 'Runtime.executionContextCreated', params: { context } };
    });
  }

  #emit(event: { method: string; params: object }): void {
    this.runner.hear(event.method, PLACE);
    for (const client of this.clients) client.down(JSON.stringify({ ...event, sessionId: PLACE.id }));
  }

  #run(client: Client | undefined, { id, method, params }: any): void {
    this.after(this.slowMs.get(method) ?? 1, () => {
      this.ran.push({ method, params, isAhead: !client });
      const reply = JSON.stringify({ id, ...this.#outcomeOf(method, params), sessionId: PLACE.id });
      if (this.runner.takeReply(id, reply)) return;
      this.runner.acted(client, method, PLACE);
      client.down(reply);
    });
  }

  #outcomeOf(method: string, params: any): object {
    const objectId = params.objectId ?? params.arguments?.[0].objectId;
    const [document = this.#document, context = params.executionContextId] = params.uniqueContextId?.split('.') ?? [];
    if (this.failing.has(method)) return { error: { code: -32000, message: `${method} failed` } };
    if (method === 'Runtime.releaseObject') this.objects.delete(objectId);
    if (method.startsWith('Runtime.release')) return { result: {} };
    if (Number(document) !== this.#document || (objectId && !this.objects.has(objectId))) {
      return { error: { code: -32000, message: 'Could not find object with given id' } };
    }
    const wrote = method.startsWith('Input.') || params.functionDeclaration?.startsWith('user');
    if (wrote) this.version++;
    const about = { version: this.version, at: this.#now, method, objectId, wrote };
    if (method === 'DOM.describeNode') return { result: { ...about, node: { backendNodeId: 7 } } };
    if (method !== 'DOM.resolveNode' && params.functionDeclaration !== 'query') return { result: about };
    const made = { objectId: `${this.#document}.${context}.${++this.#lastObject}` };
    this.objects.add(made.objectId);
    return { result: { ...about, [method === 'DOM.resolveNode' ? 'object' : 'result']: made } };
  }
}

export class Client {
  readonly reader: Reader;
  /** What it has sent, each with its reply's result, and the versions in all that it has received. */
  readonly calls: { method: string; params: any; at: number; told: number; result?: any }[] = [];
  readonly versions: number[] = [];
  events = 0;
  readonly #settleById = new Map<number, (reply: any) => void>();

  constructor(
    private readonly rig: Rig,
    private readonly lagMs: number,
  ) {
    this.reader = new Reader(rig.account, {
      clock: rig,
      deliver: (message) => this.#receive(JSON.parse(message)),
      release: (_, objectId) => rig.cross(() => rig.objects.delete(objectId)),
    });
  }

  down(message: string): void {
    this.rig.cross(() => this.reader.hear(message), this.lagMs);
  }

  send(method: string, params: object = {}, isPipelined = false): Promise<any> {
    const { rig } = this;
    const command = { id: rig.nextId(), method, params, sessionId: PLACE.id };
    const call: Client['calls'][number] = { method, params, at: rig.now(), told: rig.told };
    this.calls.push(call);
    const ahead = this.reader.ask({ ...command, data: JSON.stringify(command), clientId: command.id }, isPipelined);
    if (ahead !== 'served') rig.cross(() => rig.toKeeper(this, JSON.parse(JSON.stringify({ ...command, ahead }))));
    return new Promise((resolve, reject) =>
      this.#settleById.set(command.id, ({ result, error }) => {
        call.result = result;
        if (result?.wrote) rig.told = Math.max(rig.told, result.version);
        rig.after(0.5, () => (error ? reject(new Error(error.message)) : resolve(result)));
      }),
    );
  }

  call(functionDeclaration: string, executionContextId: number, objectId?: string): Promise<any> {
    const given = objectId && { arguments: [{ objectId }] };
    return this.send('Runtime.callFunctionOn', {
      functionDeclaration,
      executionContextId,
      ...given,
      userGesture: true,
    });
  }

  /** Finds an element as Puppeteer does, and lends `use` its handle in that world. `between` runs before each step. */
  async withElement(world: number, use: (objectId: string) => Promise<unknown>, between = async () => {}) {
    const held = new Set<string>();
    const release = (objectId: string) => held.delete(objectId) && this.send('Runtime.releaseObject', { objectId });
    try {
      const found = (await this.call('query', OWN)).result.objectId;
      held.add(found);
      await between();
      const { backendNodeId } = (await this.send('DOM.describeNode', { objectId: found })).node;
      await between();
      const { objectId } = (await this.send('DOM.resolveNode', { backendNodeId, executionContextId: world })).object;
      held.add(objectId);
      await release(found);
      await between();
      await use(objectId);
    } finally {
      await Promise.all([...held].map(release));
    }
  }

  click(between = async () => {}): Promise<void> {
    const use = async (objectId: string) => {
      await this.call(KNOWN, OWN, objectId);
      await between();
      await Promise.all([this.send('DOM.getContentQuads', { objectId }), this.send('Page.getLayoutMetrics')]);
      await this.send('Input.dispatchMouseEvent');
    };
    return this.withElement(OWN, use, between);
  }

  evaluate(between = async () => {}): Promise<void> {
    return this.withElement(MAIN, (objectId) => this.call('user: secret', MAIN, objectId), between);
  }

  #receive({ id, params, ...outcome }: any): void {
    const settle = this.#settleById.get(id);
    if (id !== undefined && !this.#settleById.delete(id)) return;
    const version = (params ?? outcome.result)?.version;
    if (version !== undefined) this.versions.push(version);
    if (params?.version) this.events++;
    settle?.(outcome);
  }
}
