import { LOOK_OUT } from '@tabhold/broker/lookout';
import { systemClock } from '@tabhold/channel/clock';
import { CONTROL_LANE } from '@tabhold/channel/outbox';
import { encodeInstruction, LANE_LIMIT, MESSAGE_LIMIT_MIB } from '@tabhold/protocol/keeper/contract';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { STALL_MS } from './input-queue.ts';
import { Relay } from './relay.ts';
import { PUBLIC_WORKER_WAIT_MS } from './releases.ts';

const CLIENT = 1;
const OTHER = 2;

/** A relay with a browser session `B`, whose tab `mine` is claimed and attached as `M`. */
class Bench {
  /** The ids of the commands that reached the browser. */
  readonly ran: number[] = [];
  readonly released: string[] = [];
  readonly told: [lane: number, message: any][] = [];
  readonly undelivered: (() => void)[] = [];
  readonly backlogByLane = new Map<number, number>();
  readonly quit = vi.fn();
  readonly relay = new Relay({
    browser: {
      send: (command) => this.ran.push(JSON.parse(command).id),
      post: (_method, _params, sessionId) => this.released.push(sessionId),
      call: () => new Promise(() => {}),
    },
    unclaimed: { add: () => {}, remove: () => {} },
    driver: {
      send: (lane, text, _tag, delivered) => {
        this.told.push([lane, JSON.parse(text)]);
        if (delivered) this.undelivered.push(delivered);
      },
      channel: { withdraw: () => {}, backlog: (lane) => this.backlogByLane.get(lane) ?? 0 },
    },
    anchorId: 'anchor',
    contextId: 'keeper',
    clock: systemClock,
    quit: this.quit,
  });

  constructor() {
    this.instruct(CONTROL_LANE, {
      type: 'claim',
      added: ['mine', 'second', 'isolated'].map((id) => [id, true]),
      removed: [],
    });
    this.attach('B', undefined, { type: 'browser' }, false);
    this.attach('M', 'B', { targetId: 'mine', url: 'https://ours.test/page' }, false);
    this.told.length = 0;
  }

  instruct(lane: number, instruction: any): void {
    this.relay.fromDaemon(lane, encodeInstruction(instruction, JSON.stringify({ id: instruction.id })));
  }

  command(id: number, method: string, sessionId = 'M', lane = CLIENT): void {
    this.instruct(lane, { type: 'command', id, method, sessionId });
  }

  input(id: number, gapMs = 0): void {
    this.instruct(CLIENT, { type: 'command', id, method: 'Input.insertText', sessionId: 'M', gapMs });
  }

  reply(id: number, outcome: object = { result: {} }): void {
    this.relay.fromBrowser(JSON.stringify({ id, ...outcome }));
  }

  event(method: string, params: object, sessionId?: string): void {
    this.relay.fromBrowser(JSON.stringify({ method, params, sessionId }));
  }

  attach(sessionId: string, parent: string | undefined, target: object, waitingForDebugger = true): void {
    const targetInfo = { targetId: sessionId, type: 'page', url: '', browserContextId: 'default', ...target };
    this.event('Target.attachedToTarget', { sessionId, targetInfo, waitingForDebugger }, parent);
  }

  /** Each message for the daemon so far, as its lane and its id, method or type of note. */
  outline(): string[] {
    return this.told.map(([lane, message]) => `${lane} ${message.id ?? message.method ?? message[0].type}`);
  }
}

let bench: Bench;

beforeEach(() => {
  vi.useFakeTimers();
  bench = new Bench();
});

describe('lanes', () => {
  test("a session's events move to the first client that uses it, and its end follows them", () => {
    bench.event('Page.one', {}, 'M');
    bench.command(1, 'Page.enable', 'M', CONTROL_LANE);
    bench.command(2, 'Page.enable');
    bench.command(3, 'Page.enable', 'M', OTHER);
    for (const id of [1, 2, 3]) bench.reply(id);
    bench.attach('F', 'M', { type: 'iframe' });
    bench.event('Page.two', { sessionId: 'B' }, 'F');
    bench.event('Target.detachedFromTarget', { sessionId: 'M' }, 'B');

    expect(bench.outline()).toEqual([
      '0 Page.one',
      '0 1',
      '1 2',
      '2 3',
      '1 Target.attachedToTarget',
      '1 Page.two',
      '1 Target.detachedFromTarget',
    ]);
  });

  test('a message finds its lane whatever the order and spacing of its keys', () => {
    const fromBrowser = (message: object) => bench.relay.fromBrowser(JSON.stringify(message, null, 1));
    const targetInfo = { targetId: 'theirs', type: 'page', url: '' };
    bench.command(1, 'Page.enable');
    fromBrowser({ sessionId: 'M', result: {}, id: 1 });
    fromBrowser({ sessionId: 'M', params: {}, method: 'Page.one' });
    bench.relay.fromBrowser('{"method":"Page.two","sessionId":"M","params":{}}');
    const params = { waitingForDebugger: true, targetInfo, sessionId: 'S' };
    fromBrowser({ params, method: 'Target.attachedToTarget', sessionId: 'B' });

    expect(bench.outline()).toEqual(['1 1', '1 Page.one', '1 Page.two', '0 Target.attachedToTarget']);
    expect([bench.released, bench.told[3][1].params.waitingForDebugger]).toEqual([['S'], false]);
  });

  test("of a closed lane, only its sessions' ends are still told", () => {
    bench.command(1, 'Page.enable');
    bench.instruct(CLIENT, { type: 'close' });
    bench.reply(1);
    bench.event('Page.one', {}, 'M');
    bench.event('Target.detachedFromTarget', { sessionId: 'M' }, 'B');

    expect(bench.outline()).toEqual(['0 Target.detachedFromTarget']);
  });

  test('a lane that overflows is reported once, and runs nothing more', () => {
    bench.command(1, 'Page.enable');
    bench.backlogByLane.set(CLIENT, LANE_LIMIT + 1);
    bench.event('Page.one', {}, 'M');
    bench.event('Page.two', {}, 'M');
    bench.command(2, 'Page.reload');

    expect(bench.outline()).toEqual(['1 Page.one', '0 overflowed']);
    expect(bench.ran).toEqual([1]);
    expect(bench.quit).not.toHaveBeenCalled();
  });

  test("the keeper gives up when the broker's own lane overflows", () => {
    bench.backlogByLane.set(CONTROL_LANE, LANE_LIMIT + 1);
    bench.event('Page.one', {}, 'M');

    expect(bench.quit).toHaveBeenCalled();
  });
});

test('a reply beyond the limit becomes an error that names it, and such an event closes its lane', () => {
  const text = 'x'.repeat(MESSAGE_LIMIT_MIB * 2 ** 20);
  bench.command(1, 'Runtime.evaluate');
  bench.relay.fromBrowser(`{"id":1,"result":{"text":"${text}"},"sessionId":"M"}`);
  bench.relay.fromBrowser(`{"method":"Page.one","params":{"text":"${text}"},"sessionId":"M"}`);

  expect(bench.outline()).toEqual(['1 1', '0 overflowed']);
  expect(bench.told[0][1]).toMatchObject({ sessionId: 'M', error: { message: expect.stringContaining('128 MiB') } });
});

describe('a tab that keeps changing its long URL', () => {
  const change = (targetId: string, title: string, length = 20_000) =>
    bench.event(
      'Target.targetInfoChanged',
      { targetInfo: { targetId, type: 'page', title, url: 'x'.repeat(length) } },
      'B',
    );
  const titles = () => bench.told.flatMap(([, { params }]) => params.targetInfo?.title ?? []);

  test("is told in its latest state, after a rest, and holds up no session's tab", () => {
    for (const title of ['first', 'second', 'third']) change('theirs', title);
    change('mine', 'ours', 10);
    vi.advanceTimersByTime(700);
    bench.undelivered[0]();
    vi.advanceTimersByTime(699);
    expect(titles()).toEqual(['first', 'ours']);

    vi.advanceTimersByTime(1);

    expect(titles()).toEqual(['first', 'ours', 'third']);
  });

  test('is not heard of after its end', () => {
    for (const title of ['first', 'second']) change('theirs', title);
    bench.event('Target.targetDestroyed', { targetId: 'theirs' }, 'B');
    bench.undelivered[0]();
    vi.runAllTimers();

    expect(bench.outline()).toEqual(['0 Target.targetInfoChanged', '0 Target.targetDestroyed']);
  });
});

describe('a paused target', () => {
  test.each([
    ['a claimed tab', { targetId: 'second' }],
    ['a tab in a claimed context', { browserContextId: 'isolated' }],
    ["an owned tab's popup", { openerId: 'mine' }],
    ["a service worker of an owned tab's origin", { type: 'service_worker', url: 'https://ours.test/sw.js' }],
  ])('is left to its client if it is %s', (_, target) => {
    bench.attach('S', 'B', target);

    expect(bench.released).toEqual([]);
    expect(bench.told[0][1].params.waitingForDebugger).toBe(true);
  });

  test.each([
    ["a stranger's tab", {}],
    ["a stranger's popup", { openerId: 'theirs' }],
  ])('is released at once if it is %s', (_, target) => {
    bench.attach('S', 'B', target);

    expect(bench.released).toEqual(['S']);
    expect(bench.told[0][1].params.waitingForDebugger).toBe(false);
  });

  test('is decided when the tabs being created are known', () => {
    bench.command(1, 'Target.createTarget', 'B');
    bench.attach('stranger', 'B', {});
    bench.attach('created', 'B', {});
    expect(bench.released).toEqual([]);

    bench.reply(1, { result: { targetId: 'created' } });

    expect(bench.released).toEqual(['stranger']);
  });

  test("is a stranger's once the claim on its opener has ended", () => {
    bench.instruct(CONTROL_LANE, { type: 'claim', added: [], removed: ['mine'] });
    bench.attach('popup', 'B', { openerId: 'mine' });
    bench.attach('worker', 'M', { type: 'worker' });

    expect(bench.released).toEqual(['popup', 'worker']);
  });
});

describe('pipelined input', () => {
  test('is played one at a time, after its gap, with its replies kept back', () => {
    bench.input(1);
    bench.input(2, 100);
    bench.command(3, 'Runtime.evaluate');
    vi.advanceTimersByTime(30);
    bench.reply(1);
    vi.advanceTimersByTime(69);
    expect(bench.ran).toEqual([1]);

    vi.advanceTimersByTime(1);
    expect(bench.ran).toEqual([1, 2]);
    bench.reply(2);

    expect(bench.ran).toEqual([1, 2, 3]);
    expect(bench.told).toEqual([]);
  });

  test("holds its tab's commands, from any client, but no other tab's", () => {
    bench.attach('N', 'B', { targetId: 'second' }, false);
    bench.input(1);
    bench.command(2, 'Runtime.evaluate', 'M', OTHER);
    bench.command(3, 'Runtime.evaluate', 'N');
    bench.command(4, 'Browser.getVersion', 'B', OTHER);

    expect(bench.ran).toEqual([1, 3, 4]);
  });

  test('lets a client set up a new worker, and work at a breakpoint, while a handler waits for that', () => {
    bench.input(1);
    bench.attach('W', 'M', { type: 'worker' });
    bench.command(2, 'Runtime.enable', 'W');
    bench.command(3, 'Runtime.runIfWaitingForDebugger', 'W');
    bench.event('Debugger.paused', {}, 'M');
    bench.command(4, 'Debugger.resume');
    bench.event('Debugger.resumed', {}, 'M');
    bench.command(5, 'Runtime.evaluate');

    expect(bench.ran).toEqual([1, 2, 3, 4]);
  });

  test('is not overtaken at a breakpoint by input whose reply is real', () => {
    bench.input(1);
    bench.event('Debugger.paused', {}, 'M');
    bench.input(2);
    bench.instruct(CLIENT, {
      type: 'command',
      id: 3,
      method: 'Input.dispatchKeyEvent',
      sessionId: 'M',
      gapMs: 0,
      awaited: true,
    });
    expect(bench.ran).not.toContain(3);

    bench.event('Debugger.resumed', {}, 'M');
    for (const id of [1, 2]) bench.reply(id);
    expect(bench.ran).toEqual([1, 2, 3]);
  });

  test('that a hung page never takes does not keep the page from being closed, or a client from leaving', () => {
    bench.input(1);
    bench.command(2, 'Target.closeTarget', 'B');
    bench.instruct(CLIENT, { type: 'drain', ticket: 1 });
    vi.advanceTimersByTime(STALL_MS - 1);
    expect([bench.ran, bench.outline()]).toEqual([[1], []]);

    vi.advanceTimersByTime(1);

    expect([bench.ran, bench.outline()]).toEqual([[1, 2], ['0 drained']]);
  });

  test('ends with its session, and holds nothing up afterwards', () => {
    bench.input(1);
    bench.input(2);
    bench.command(3, 'Runtime.evaluate');
    bench.instruct(CLIENT, { type: 'drain', ticket: 1 });
    bench.event('Target.detachedFromTarget', { sessionId: 'M' }, 'B');

    expect(bench.ran).toEqual([1, 3]);
    expect(bench.outline()).toContain('0 drained');
  });

  test("reports its failure and then its end on the control lane, ahead of its client's backlog", () => {
    bench.input(1);
    bench.instruct(CLIENT, { type: 'drain', ticket: 7 });
    bench.reply(1, { error: { message: 'Bad key' } });

    expect(bench.told).toEqual([
      [CONTROL_LANE, [{ type: 'inputFailed', lane: CLIENT, sessionId: 'M' }]],
      [CONTROL_LANE, [{ type: 'drained', lane: CLIENT, ticket: 7 }]],
    ]);
  });

  test('that is withdrawn is not played, and what waited behind it is refused', () => {
    bench.input(1);
    bench.input(2);
    bench.command(3, 'Runtime.evaluate');
    bench.command(4, 'Runtime.evaluate', 'M', OTHER);
    bench.instruct(CLIENT, { type: 'withdraw' });
    bench.reply(1);

    expect(bench.ran).toEqual([1, 4]);
    expect(bench.told).toMatchObject([[CLIENT, { id: 3, error: { message: expect.stringContaining('withdrawn') } }]]);
  });

  test('that piles up beyond the limit closes its lane, and is not played', () => {
    const large = 'x'.repeat(LANE_LIMIT + 1);
    bench.input(1);
    const header = { type: 'command', id: 2, method: 'Input.insertText', sessionId: 'M', gapMs: 0 } as const;
    bench.relay.fromDaemon(CLIENT, encodeInstruction(header, large));
    bench.input(3);
    bench.reply(1);

    expect([bench.ran, bench.outline()]).toEqual([[1], ['0 overflowed']]);
  });

  test('that fails is not reported on a command whose outcome clients ignore', () => {
    bench.input(1);
    bench.command(2, 'Runtime.releaseObject');
    bench.command(3, 'Runtime.evaluate');
    bench.command(4, 'Runtime.evaluate');
    bench.reply(1, { error: { message: 'Bad key' } });

    expect(bench.ran).toEqual([1, 2, 4]);
    expect(bench.outline()).toEqual(['0 inputFailed', '1 3']);
    expect(bench.told[1][1].error.message).toContain('Bad key');
  });

  test("that fails is not reported on a command of the daemon's own", () => {
    bench.input(1);
    bench.instruct(CLIENT, { type: 'command', id: 2, method: 'Page.getFrameTree', sessionId: 'M', unheeded: true });
    bench.command(3, 'Runtime.evaluate');
    bench.reply(1, { error: { message: 'Bad key' } });

    expect([bench.ran, bench.outline()]).toEqual([
      [1, 2],
      ['0 inputFailed', '1 3'],
    ]);
  });
});

describe('a worker that other tabs can use', () => {
  const worker = (url: string) => ({ type: 'shared_worker', url });

  test("is released at each start if it is no session's, and the broker is left to await that", () => {
    bench.attach('W', 'B', worker('https://ours.test.example/worker.js'));
    bench.event('Inspector.targetReloadedAfterCrash', {}, 'W');

    expect(bench.released).toEqual(['W', 'W']);
    expect(bench.told[0][1].params.waitingForDebugger).toBe(true);
  });

  test.each([
    ['Page.enable', ['W']],
    ['Fetch.enable', []],
  ])('waits for the daemon only a while, unless requests are intercepted (%s)', (method, released) => {
    bench.command(1, method);
    bench.attach('W', 'B', worker('https://ours.test/worker.js'));
    expect(bench.released).toEqual([]);
    vi.advanceTimersByTime(PUBLIC_WORKER_WAIT_MS);

    expect(bench.released).toEqual(released);
  });
});

test.each([
  ['Page.enable', 'detach', ['0 Tabhold.flooded', '0 overflowed']],
  ['Fetch.enable', 'stopScript', ['0 Tabhold.flooded']],
])('after %s, the remedy for a flood is %s', (method, remedy, told) => {
  bench.command(1, method);
  for (let line = 0; line < 100; line++) bench.event('Runtime.consoleAPICalled', { text: 'x'.repeat(100_000) }, 'M');

  expect(bench.outline().filter((line) => line.startsWith('0'))).toEqual(told);
  expect(bench.told.find(([lane]) => lane === CONTROL_LANE)[1].params).toMatchObject({ sessionId: 'M', remedy });
});

test("a flood of a lookout's console does not cost its lane the news of that flood", () => {
  const orders = { id: 1, params: { fresh: true, after: { Runtime: 0, Log: 0 } } };
  const header = { type: 'command', id: 1, method: LOOK_OUT, sessionId: 'M' } as const;
  bench.relay.fromDaemon(CLIENT, encodeInstruction(header, JSON.stringify(orders)));
  bench.attach('C', 'B', { targetId: 'mine' }, false);
  bench.command(2, 'Console.enable', 'C');
  bench.reply(2);
  const message = { source: 'console-api', level: 'log', text: 'x'.repeat(100_000) };
  for (let line = 0; line < 100; line++) bench.event('Console.messageAdded', { message }, 'C');

  expect(bench.told).toContainEqual([
    CLIENT,
    expect.objectContaining({ params: expect.objectContaining({ kind: 'flood' }) }),
  ]);
  expect(bench.outline()).toContain('0 Tabhold.flooded');
  expect(bench.outline()).not.toContain('0 overflowed');
});

test('shedding closes the fullest lane, and only when all together are over the limit', () => {
  const bench = new Bench();
  bench.command(1, 'Page.enable', 'M', CLIENT);
  bench.command(2, 'Page.enable', 'B', OTHER);
  bench.backlogByLane.set(CONTROL_LANE, 90).set(CLIENT, 40).set(OTHER, 60);
  bench.relay.shed(100);
  expect(bench.told).toEqual([]);
  bench.relay.shed(99);
  expect(bench.told).toEqual([[CONTROL_LANE, [{ type: 'overflowed', lane: OTHER }]]]);
});

describe('a popup that the first release would start', () => {
  const RELEASE = 'Runtime.runIfWaitingForDebugger';

  beforeEach(() => {
    const popup = { targetId: 'popup', openerId: 'mine', canAccessOpener: true };
    for (const id of ['P1', 'P2']) bench.attach(id, 'B', popup, true);
    bench.command(1, RELEASE, 'P1');
  });

  test('waits for the last, and the others are answered', () => {
    expect([bench.ran, bench.told.at(-1)]).toEqual([[], [CLIENT, { id: 1, result: {}, sessionId: 'P1' }]]);
    bench.command(2, RELEASE, 'P2', OTHER);

    expect(bench.ran).toEqual([2]);
  });

  test('starts if the last CDP session to hold it ends', () => {
    bench.event('Target.detachedFromTarget', { sessionId: 'P2' }, 'B');

    expect(bench.released).toEqual(['P1']);
  });
});
