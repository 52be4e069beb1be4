// A broker between clients and a model of Chromium's targets, in memory. What the browser says waits in its lane until
// the test lets it through, as it does on a keeper link.

import { ChainRunner } from '@tabhold/protocol/chain/runner';
import { CHAIN } from '@tabhold/protocol/chain/steps';
import { createBroker } from '../src/broker.ts';
import { BrokerState } from '../src/state.ts';

const text = (data) => (typeof data === 'string' ? data : Buffer.from(data).toString());

export const page = (targetId, more = {}) => ({
  targetId,
  type: 'page',
  url: 'https://a.test/',
  browserContextId: 'default',
  ...more,
});

export class Rig {
  now = 0;
  /** Every command that has reached the browser. */
  sent = [];
  faults = [];
  gone = [];
  /** What `lookoutFor` answers, and what the lookouts have sighted. */
  orders = null;
  sightings = [];
  /** Lanes whose messages from the browser do not arrive. */
  stalled = new Set();
  /** Methods that the browser leaves unanswered. */
  unanswered = new Set();
  state = new BrokerState({
    userAgent: '',
    defaultContext: 'default',
    personal: false,
    drawsBehind: true,
    attachesQuietly: true,
  });
  broker = createBroker(this.state, this.#effects());
  #targets = new Map();
  #cdpSessions = new Map();
  #inbound = [];
  #clients = new Map();
  #serial = 0;
  #chains = new ChainRunner<number>({
    toBrowser: (lane, _header, command) => this.#take(lane, command),
    reply: (_lane, message) => this.broker.receive(Buffer.from(message)),
  });

  /** `sessions` maps each id to its tabs, which say whether the session opened them. */
  constructor(
    sessions = {},
    targets = Object.values(sessions).flatMap(({ tabs = {} }) => Object.keys(tabs).map((id) => page(id))),
  ) {
    for (const info of targets) this.#targets.set(info.targetId, info);
    for (const [id, { tabs = {}, contextId = null, ...options }] of Object.entries<any>(sessions)) {
      const bound = new Map(Object.entries(tabs).map(([targetId, opened]) => [targetId, { opened }]));
      this.broker.targets.addSession({ id, label: id, contextId, options, tabs: bound });
    }
    this.broker.tabs.list(() => {});
    this.flow();
  }

  connect(sessionId) {
    const { lane } = this.broker.clients.add({ session: this.broker.targets.session(sessionId), allContexts: false });
    const inner = () => this.state.clientsByLane.get(lane);
    let lastId = 0;
    const client = {
      lane,
      inner,
      heard: [],
      closed: null,
      hear: (message) => client.heard.push(message),
      events: (method) => client.heard.filter((one) => one.method === method).map(({ params }) => params),
      /** Returns a function that gives the reply, once there is one. */
      send: (method, params = {}, sessionId = undefined) => {
        const id = ++lastId;
        const data = Buffer.from(JSON.stringify({ id, method, params, sessionId }));
        this.broker.steps.guard(inner(), () => this.broker.commands.receive(inner(), data));
        this.flow();
        return () => client.heard.find((one) => one.id === id);
      },
      attach: (targetId) => client.send('Target.attachToTarget', { targetId, flatten: true })().result.sessionId,
      autoAttach: () =>
        client.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
      leave: () => this.broker.clients.leave(inner(), false),
    };
    this.#clients.set(lane, client);
    this.broker.clients.open(inner(), undefined, () => {});
    this.flow();
    return client;
  }

  seenBy(sessionId) {
    const { targets } = this.broker;
    const viewer = { session: targets.session(sessionId), allContexts: false };
    return targets.all().flatMap((target) => (targets.sees(viewer, target) ? [target.info.targetId] : []));
  }

  appear(info) {
    this.#create(info);
    this.flow();
  }

  emit(sessionId, method, params) {
    this.#inbound.push([this.#cdpSessions.get(sessionId).lane, { method, params, sessionId }]);
    this.flow();
  }

  isAttached(sessionId) {
    return this.#cdpSessions.has(sessionId);
  }

  pass(ms) {
    this.now += ms;
    this.broker.steps.tick(this.now);
    this.flow();
  }

  unstall() {
    this.stalled.clear();
    this.flow();
  }

  flow() {
    for (;;) {
      const at = this.#inbound.findIndex(([lane]) => !this.stalled.has(lane));
      if (at === -1) return;
      const [[, message]] = this.#inbound.splice(at, 1);
      const read = () => JSON.stringify(message);
      if (!this.#chains.takeReply(message.id, read)) this.broker.receive(Buffer.from(read()));
    }
  }

  #take(lane, written) {
    const command = JSON.parse(written);
    const { id, method, sessionId } = command;
    if (method === CHAIN) return this.#chains.start(lane, written);
    this.sent.push(command);
    if (sessionId && !this.#cdpSessions.has(sessionId)) this.#inbound.push([lane, { id, error: { code: -32001 } }]);
    else if (!this.unanswered.has(method))
      this.#inbound.push([lane, { id, result: this.#run(lane, command), sessionId }]);
  }

  #create(info) {
    this.#targets.set(info.targetId, info);
    for (const [sessionId, { lane, discovers, autoAttaches }] of [...this.#cdpSessions]) {
      if (discovers)
        this.#inbound.push([lane, { method: 'Target.targetCreated', params: { targetInfo: info }, sessionId }]);
      if (!autoAttaches) continue;
      const params = { sessionId: this.#open(lane, sessionId), targetInfo: info, waitingForDebugger: true };
      this.#inbound.push([lane, { method: 'Target.attachedToTarget', params, sessionId }]);
    }
  }

  #open(lane, parent) {
    const sessionId = `S${++this.#serial}`;
    this.#cdpSessions.set(sessionId, { lane, parent });
    return sessionId;
  }

  #detach(sessionId) {
    this.#cdpSessions.delete(sessionId);
    for (const [child, { parent }] of this.#cdpSessions) if (parent === sessionId) this.#detach(child);
  }

  #run(lane, { method, params, sessionId }) {
    const cdp = this.#cdpSessions.get(sessionId);
    if (cdp && lane !== 0) cdp.lane = lane;
    switch (method) {
      case 'Target.attachToBrowserTarget':
      case 'Target.attachToTarget':
        return { sessionId: this.#open(lane, sessionId) };
      case 'Target.detachFromTarget':
        this.#detach(params.sessionId);
        return {};
      case 'Target.setDiscoverTargets':
        cdp.discovers = true;
        for (const targetInfo of this.#targets.values()) {
          this.#inbound.push([lane, { method: 'Target.targetCreated', params: { targetInfo }, sessionId }]);
        }
        return {};
      case 'Target.setAutoAttach':
        cdp.autoAttaches = true;
        return {};
      case 'Target.createTarget': {
        const targetId = `T${++this.#serial}`;
        this.#create(page(targetId, { url: params.url }));
        return { targetId };
      }
      case 'Page.getFrameTree':
        return { frameTree: { frame: { url: 'https://a.test/' } } };
      case 'Browser.getWindowForTarget':
        return { windowId: params.targetId.length };
      default:
        return {};
    }
  }

  #effects(): any {
    const ignore = () => {};
    return {
      ...Object.fromEntries(
        'wakeAt openLane withdraw claimsChanged tabBound tabChanged loadsTabs report event cdpSessionClosed contextDisposed asked answered'
          .split(' ')
          .map((name) => [name, ignore]),
      ),
      now: () => this.now,
      roundTripMs: () => 0,
      send: ({ lane }, { data }) => this.#take(lane, text(data)),
      closeLane: (lane) => {
        this.#chains.closeLane(lane);
        this.#inbound = this.#inbound.filter(([other]) => other !== lane);
      },
      deliver: ({ lane }, message) => this.#clients.get(lane).hear(JSON.parse(text(message))),
      end: ({ lane }, why) => {
        this.#clients.get(lane).closed = why;
        this.#clients.get(lane).leave();
      },
      tabGone: (_, targetId) => this.gone.push(targetId),
      lookoutFor: () => this.orders,
      sighted: (_session, _targetId, sighting) => this.sightings.push(sighting),
      fault: (thrown) => this.faults.push(thrown),
    };
  }
}
