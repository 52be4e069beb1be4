import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { page, Rig } from '../test/rig.ts';
import { forward, HOLD } from './rule.ts';

const twoSessions = () => new Rig({ a: { tabs: { A: true } }, b: { tabs: { B: true } } });
const attachedTo = (client) => client.events('Target.attachedToTarget').map(({ targetInfo }) => targetInfo.targetId);

describe('auto-attach', () => {
  test("a new tab is handed, paused, to its owner's client alone, and a stranger's is let go", () => {
    const rig = twoSessions();
    const [a, b] = [rig.connect('a'), rig.connect('b')];
    for (const client of [a, b]) client.autoAttach();
    rig.appear(page('popup', { openerId: 'A' }));
    expect(rig.sent.filter(({ method }) => method === 'Runtime.runIfWaitingForDebugger')).toEqual([]);
    rig.appear(page('stranger'));
    expect([attachedTo(a), attachedTo(b)]).toEqual([['A', 'popup'], ['B']]);
    expect(a.events('Target.attachedToTarget')[1].waitingForDebugger).toBe(true);
    expect(rig.sent.slice(-2).map(({ method }) => method)).toEqual([
      'Runtime.runIfWaitingForDebugger',
      'Target.detachFromTarget',
    ]);
    expect(rig.state.attachers.size).toBe(1);
  });

  test('a hung tab holds up a connect for 2.5 s, but a slow link is waited for', () => {
    const rig = twoSessions();
    const client = rig.connect('a');
    rig.unanswered.add('Page.getFrameTree');
    const reply = client.autoAttach();
    rig.pass(2499);
    expect(reply()).toBeUndefined();
    rig.stalled.add(client.lane);
    rig.pass(60_000);
    expect(reply()).toBeUndefined();
    rig.unstall();
    expect([reply().result, attachedTo(client)]).toEqual([{}, []]);
  });

  test('a popup that its client never releases runs after 3 s, and an unused attacher goes after a minute', () => {
    const rig = twoSessions();
    const client = rig.connect('a');
    client.autoAttach();
    rig.appear(page('popup', { openerId: 'A' }));
    rig.pass(3000);
    expect(rig.sent.at(-1).method).toBe('Runtime.runIfWaitingForDebugger');
    client.leave();
    rig.pass(59_999);
    expect(rig.state.attachers.size).toBe(1);
    rig.pass(1);
    expect(rig.state.attachers.size).toBe(0);
  });
});

describe('a client that leaves', () => {
  test('is detached at once, though much is still on its way to it', () => {
    const rig = twoSessions();
    const client = rig.connect('a');
    const tab = client.attach('A');
    rig.stalled.add(client.lane);
    client.send('Page.captureScreenshot', {}, tab);
    client.leave();
    expect(rig.isAttached(tab)).toBe(false);
    rig.flow();
    const { clientsByLane, cdpSessionsById, exchange } = rig.state;
    expect([clientsByLane.size, cdpSessionsById.size, exchange.pendingById.size]).toEqual([0, 0, 0]);
  });

  test('leaves the tab that it was opening to its session', () => {
    const rig = twoSessions();
    const client = rig.connect('a');
    rig.stalled.add(client.lane);
    client.send('Target.createTarget', { url: 'about:blank' });
    client.leave();
    rig.flow();
    rig.unstall();
    expect(rig.seenBy('a')).toHaveLength(2);
    expect([...rig.state.exchange.lanes.keys()]).toEqual([0, rig.state.monitors.lane]);
  });
});

describe('a rule that waits', () => {
  function start() {
    const rig = twoSessions();
    const held = [];
    rig.broker.rules.add({ rules: { 'DOM.setFileInputFiles': (_, command) => held.push(command) && HOLD } });
    const client = rig.connect('a');
    const tab = client.attach('A');
    rig.sent.length = 0;
    const replies = ['DOM.setFileInputFiles', 'Runtime.evaluate'].map((method) => client.send(method, {}, tab));
    const goOn = () => rig.broker.commands.decide(held.shift(), forward());
    return { rig, client, tab, replies, goOn, sent: () => rig.sent.map(({ method }) => method) };
  }

  test('is overtaken only by what can unblock the page', () => {
    const { client, tab, goOn, sent } = start();
    for (const method of ['DOM.setFileInputFiles', 'Page.reload', 'Page.handleJavaScriptDialog'])
      client.send(method, {}, tab);
    expect(sent()).toEqual(['Page.handleJavaScriptDialog']);
    goOn();
    expect(sent().slice(1)).toEqual(['DOM.setFileInputFiles', 'Runtime.evaluate']);
    goOn();
    expect(sent().slice(3)).toEqual(['DOM.setFileInputFiles', 'Page.reload']);
  });

  test('sends nothing once its command has been withdrawn', () => {
    const { rig, client, replies, goOn, sent } = start();
    rig.broker.commands.withdraw(client.inner());
    goOn();
    expect(sent()).toEqual([]);
    expect(replies.map((reply) => reply().error.code)).toEqual([-32010, -32010]);
    expect(client.inner().pending).toEqual({ calls: 0, bytes: 0 });
  });
});

test('a crash fails what the tab never answered, and is told after the replies from before it', () => {
  const rig = twoSessions();
  const client = rig.connect('a');
  client.send('Target.setDiscoverTargets', { discover: true });
  const tab = client.attach('A');
  client.heard.length = 0;
  rig.stalled.add(client.lane);
  rig.unanswered = new Set(['Page.getFrameTree', 'Page.printToPDF']);
  for (const method of ['Runtime.evaluate', 'Page.printToPDF']) client.send(method, {}, tab);
  rig.emit(rig.state.control.sessionId, 'Target.targetCrashed', { targetId: 'A', status: 'crashed' });
  rig.unstall();
  expect(client.heard.map(({ method, result, error }) => method ?? result ?? error.message)).toEqual([
    {},
    'Target.targetCrashed',
    'Target crashed',
  ]);
  expect(client.send('Runtime.evaluate', {}, tab)().error.message).toBe('Target crashed');
  expect(client.send('Page.reload', {}, tab)().result).toEqual({});
});

test.each([
  ['a reply', (_, client) => client.send('Browser.getVersion')],
  ['an event', (rig, _, tab) => rig.emit(tab, 'Page.frameResized', {})],
  ['a new tab', (rig) => rig.appear(page('popup', { openerId: 'A' }))],
])('a callback that throws on %s ends that one client, with a cause', (_, act) => {
  const rig = twoSessions();
  const [faulty, sound] = [rig.connect('a'), rig.connect('a')];
  for (const client of [faulty, sound]) client.autoAttach();
  const [{ sessionId: tab }] = faulty.events('Target.attachedToTarget');
  faulty.hear = () => {
    faulty.hear = () => {};
    throw new Error('a fault');
  };
  act(rig, faulty, tab);
  expect([faulty.closed?.code, sound.closed, rig.faults.length]).toEqual([1011, null, 1]);
  expect(attachedTo(sound)).toEqual(rig.seenBy('a'));
  expect(sound.send('Browser.getVersion')().result).toEqual({});
});

test("a window that holds somebody else's tab is left as it is, and one that does not is resized", () => {
  const rig = new Rig({ a: { tabs: { A: true, alone: true } }, b: { tabs: { B: true } } });
  const client = rig.connect('a');
  for (const targetId of ['A', 'alone']) {
    const { windowId } = client.send('Browser.getWindowForTarget', { targetId })().result;
    expect(client.send('Browser.setWindowBounds', { windowId, bounds: { targetId } })().result).toEqual({});
  }
  const resized = rig.sent.filter(({ method }) => method === 'Browser.setWindowBounds');
  expect(resized.map(({ params }) => params.bounds.targetId)).toEqual(['alone']);
});

test.each([
  ['about:blank', false, true],
  ['chrome://newtab/', false, true],
  ['chrome://new-tab-page/', false, true],
  ['edge://newtab/', false, true],
  ['chrome://settings/', false, false],
  ['https://newtab.test/', false, false],
  ['about:blank', true, false],
])("beside a tab at %s (another session's: %s), a window is resized: %s", (url, owned, resized) => {
  const rig = new Rig({ a: { tabs: { A: true } }, b: { tabs: owned ? { B: true } : {} } }, [
    page('A'),
    page('B', { url }),
  ]);
  const client = rig.connect('a');
  const { windowId } = client.send('Browser.getWindowForTarget', { targetId: 'A' })().result;
  expect(client.send('Browser.setWindowBounds', { windowId, bounds: {} })().result).toEqual({});
  expect(rig.sent.some(({ method }) => method === 'Browser.setWindowBounds')).toBe(resized);
});

test('whatever clients do and however their lanes stall, every call is answered and no tab is seen by two sessions', () => {
  const action = fc.tuple(
    fc.constantFrom('autoAttach', 'discover', 'open', 'popup', 'stall', 'unstall', 'wait', 'reconnect'),
    fc.nat(2),
  );
  const play = (actions) => {
    const rig = twoSessions();
    const connect = (at) => rig.connect(at === 2 ? 'b' : 'a');
    const clients = [0, 1, 2].map(connect);
    for (const [step, [name, at]] of actions.entries()) {
      const client = clients[at];
      if (name === 'autoAttach') client.autoAttach();
      else if (name === 'discover') client.send('Target.setDiscoverTargets', { discover: true });
      else if (name === 'open') client.send('Target.createTarget', { url: 'about:blank' });
      else if (name === 'popup') rig.appear(page(`popup ${step}`, { openerId: at ? 'A' : 'B' }));
      else if (name === 'stall') rig.stalled.add(client.lane);
      else if (name === 'unstall') rig.unstall();
      else if (name === 'wait') rig.pass(3000);
      else {
        client.leave();
        clients[at] = connect(at);
      }
    }
    rig.unstall();
    expect(rig.faults).toEqual([]);
    expect(clients.map((client) => client.inner().pending.calls)).toEqual([0, 0, 0]);
    expect(rig.seenBy('a').filter((targetId) => rig.seenBy('b').includes(targetId))).toEqual([]);
  };
  fc.assert(fc.property(fc.array(action, { minLength: 10, maxLength: 25 }), play), { seed: 9339, numRuns: 50 });
});

describe("a tab's monitor", () => {
  const monitorOf = (rig, targetId) => rig.state.monitors.byTargetId.get(targetId)?.sessionId;

  test('is on the tabs of sessions alone, for as long as they are theirs', () => {
    const rig = twoSessions();
    rig.appear(page('stranger'));
    const sessionId = monitorOf(rig, 'A');
    expect([rig.isAttached(sessionId), monitorOf(rig, 'stranger')]).toEqual([true, undefined]);
    rig.broker.targets.release('a', 'A');
    expect([rig.isAttached(sessionId), monitorOf(rig, 'A')]).toEqual([false, undefined]);
  });

  test('starts again on a new lane when its own has overflowed', () => {
    const rig = twoSessions();
    const [lane, sessionId] = [rig.state.monitors.lane, monitorOf(rig, 'A')];
    rig.broker.overflowed(lane);
    rig.flow();
    expect([rig.isAttached(sessionId), rig.isAttached(monitorOf(rig, 'A'))]).toEqual([false, true]);
    expect(rig.state.monitors.lane).toBeGreaterThan(lane);
  });
});

test.each([
  ['Fetch.continueRequest', { method: 'Fetch.failRequest', params: { requestId: 'R', errorReason: 'Failed' } }],
  ['Fetch.continueWithAuth', { params: { requestId: 'R', authChallengeResponse: { response: 'CancelAuth' } } }],
])('a refused %s ends the request that waited for it', (method, ending) => {
  const rig = twoSessions();
  const client = rig.connect('a');
  const tab = client.attach('A');
  client.inner().pending.calls = 10_000;
  expect(client.send(method, { requestId: 'R' }, tab)().error.message).toContain('did not send');
  expect(rig.sent.at(-1)).toMatchObject({ ...ending, sessionId: tab });
});

test("a stranger's worker is detached only once its release is answered, and released again if it stopped meanwhile", () => {
  const rig = twoSessions();
  rig.connect('a').autoAttach();
  rig.unanswered.add('Runtime.runIfWaitingForDebugger');
  rig.appear({ targetId: 'W', type: 'service_worker', url: 'https://other.test/worker.js' });
  const { id, method, sessionId } = rig.sent.at(-1);
  expect([method, rig.isAttached(sessionId)]).toEqual(['Runtime.runIfWaitingForDebugger', true]);

  rig.emit(sessionId, 'Inspector.targetCrashed', {});
  rig.unanswered.clear();
  rig.sent.length = 0;
  rig.broker.receive(Buffer.from(JSON.stringify({ id, result: {}, sessionId })));
  rig.flow();

  expect(rig.sent.map(({ method }) => method)).toEqual([
    'Target.detachFromTarget',
    'Target.attachToTarget',
    'Runtime.runIfWaitingForDebugger',
    'Target.detachFromTarget',
  ]);
});
