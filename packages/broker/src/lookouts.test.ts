import { expect, test } from 'vitest';
import { Rig } from '../test/rig.ts';
import { FLOOD_PAUSE_MS } from './lookouts.ts';

function watched(orders = {}) {
  const rig = new Rig({ a: { tabs: { A: true } } });
  rig.orders = { fresh: true, after: { Runtime: 0, Log: 0 }, ...orders };
  rig.broker.monitors.review('A');
  rig.flow();
  const { sessionId } = rig.state.monitors.byTargetId.get('A');
  rig.sightings.length = 0;
  const emit = (method, params) => rig.emit(sessionId, method, params);
  const request = (requestId, url, more = {}) =>
    emit('Network.requestWillBeSent', {
      requestId,
      request: { method: 'GET', url },
      timestamp: 1,
      wallTime: 0,
      ...more,
    });
  const switches = () =>
    rig.sent.filter((one) => one.sessionId === sessionId && /able$/.test(one.method)).map(({ method }) => method);
  const consoleId = () => rig.state.monitors.byTargetId.get('A').post.consoleId;
  const detached = () =>
    rig.sent.filter(({ method }) => method === 'Target.detachFromTarget').map(({ params }) => params.sessionId);
  return { rig, emit, request, switches, consoleId, detached };
}

const thrown = (timestamp) => ({
  timestamp,
  exceptionDetails: { text: 'Uncaught', exception: { description: `Error: ${timestamp}\n    at f (a.js:1:1)` } },
});

test('an exception that several clients hear is sighted once, and one that is on record not at all', () => {
  const { rig, switches } = watched({ after: { Runtime: 5, Log: 0 } });
  for (const client of [rig.connect('a'), rig.connect('a')]) {
    const sessionId = client.attach('A');
    for (const stamp of [5, 7, 6]) rig.emit(sessionId, 'Runtime.exceptionThrown', thrown(stamp));
    expect(client.events('Runtime.exceptionThrown')).toHaveLength(3);
  }
  expect(rig.sightings.map(({ text }) => text)).toEqual(['Uncaught Error: 7', 'Uncaught Error: 6']);
  expect(switches()).not.toContain('Runtime.enable');
});

test.each([
  ['before', 'LCC'],
  ['between', 'CLC'],
  ['after', 'CCL'],
])("a line that comes %s two clients' calls gets its own object's preview, once", (_, order) => {
  const { rig, consoleId } = watched();
  const sessionIds = [rig.connect('a').attach('A'), rig.connect('a').attach('A')];
  for (const count of [1, 2]) {
    const preview = { properties: [{ name: 'count', type: 'number', value: String(count) }] };
    const stackTrace = { callFrames: [{ url: 'https://a.test/a.js', lineNumber: 0 }] };
    const call = { timestamp: count, stackTrace, args: [{ type: 'object', description: 'Object', preview }] };
    const message = { level: 'log', text: '[object Object]', url: 'https://a.test/a.js', line: 1 };
    const hearers = [...sessionIds];
    for (const next of order) {
      if (next === 'L') rig.emit(consoleId(), 'Console.messageAdded', { message });
      else rig.emit(hearers.pop(), 'Runtime.consoleAPICalled', call);
    }
  }
  expect(rig.sightings.filter(({ unread }) => !unread).map(({ text }) => text)).toEqual(['{count: 1}', '{count: 2}']);
});

test('a line does not get the preview of an array that the same place has logged before it', () => {
  const { rig, consoleId } = watched();
  const sessionId = rig.connect('a').attach('A');
  const stackTrace = { callFrames: [{ url: 'https://a.test/a.js', lineNumber: 0 }] };
  const preview = { properties: [{ name: 'count', type: 'number', value: '1' }] };
  for (const [timestamp, text, subtype] of [
    [1, '1', 'array'],
    [2, '[object Object]'],
  ]) {
    const args = [{ type: 'object', subtype, description: 'Object', preview }];
    rig.emit(consoleId(), 'Console.messageAdded', {
      message: { level: 'log', text, url: 'https://a.test/a.js', line: 1 },
    });
    rig.emit(sessionId, 'Runtime.consoleAPICalled', { timestamp, stackTrace, args });
  }
  expect(rig.sightings.filter(({ unread }) => !unread).map(({ text }) => text)).toEqual(['1', '{count: 1}']);
});

test('Runtime is enabled for a reader only while no client is on the tab', () => {
  const { rig, switches } = watched();
  const client = rig.connect('a');
  client.attach('A');
  const recall = () => rig.broker.lookouts.recall('A', () => {});
  recall();
  expect(switches()).not.toContain('Runtime.enable');
  client.leave();
  rig.flow();
  recall();
  expect(switches().slice(-2)).toEqual(['Runtime.enable', 'Runtime.disable']);
});

test("a flood ends the console's CDP session for a while, and its past is not told again afterwards", () => {
  const { rig, consoleId, detached } = watched();
  const first = consoleId();
  const log = (text) => rig.emit(consoleId(), 'Console.messageAdded', { message: { level: 'log', text } });
  for (let line = 0; line < 3000 && consoleId(); line++) log('flood');
  expect(rig.sightings.length).toBeLessThan(1202);
  expect(rig.sightings.splice(0).filter(({ kind }) => kind === 'flood')).toHaveLength(1);
  expect(detached()).toEqual([first]);

  rig.unanswered.add('Console.enable');
  rig.pass(FLOOD_PAUSE_MS);
  log('past');
  rig.broker.receive(Buffer.from(JSON.stringify({ id: rig.sent.at(-1).id, result: {} })));
  log('new');
  expect(rig.sightings.map(({ text }) => text)).toEqual(['new']);
});

test('on a shared CDP session, a flood turns the console off for a while', () => {
  const { rig, emit, switches, detached } = watched({ shared: true });
  for (let line = 0; line < 3000; line++) emit('Console.messageAdded', { message: { level: 'log', text: 'flood' } });
  expect(rig.sightings.length).toBeLessThan(1202);
  expect(rig.sightings.filter(({ kind }) => kind === 'flood')).toHaveLength(1);
  expect([switches().at(-1), detached()]).toEqual(['Console.disable', []]);
  rig.pass(FLOOD_PAUSE_MS);
  expect(switches().at(-1)).toBe('Console.enable');
});

test('each hop of a redirect is a request, and a navigation has the status of the last', () => {
  const { rig, emit, request } = watched();
  const main = { loaderId: 'L', frameId: 'A' };
  request('L', 'https://ada:secret@a.test/old?q=1', main);
  request('L', 'https://a.test/new', { ...main, redirectResponse: { status: 302 } });
  emit('Network.responseReceived', { requestId: 'L', timestamp: 1.25, response: { status: 404 } });
  emit('Network.loadingFailed', { requestId: 'L', timestamp: 2, errorText: 'net::ERR_HTTP_RESPONSE_CODE_FAILURE' });
  emit('Page.frameNavigated', { frame: { id: 'A', loaderId: 'L', url: 'https://a.test/new' } });
  expect(rig.sightings).toMatchObject([
    { kind: 'request', url: 'https://a.test/old?q=1', status: 302, main: true },
    { kind: 'request', url: 'https://a.test/new', status: 404, ms: 250 },
    { kind: 'navigation', url: 'https://a.test/new', status: 404 },
  ]);
});

test("the browser's line about a failed request counts only if the request was missed", () => {
  const { rig, emit, request } = watched();
  request('seen', 'https://a.test/seen');
  for (const [at, networkRequestId] of ['seen', 'missed'].entries()) {
    const entry = { source: 'network', level: 'error', text: networkRequestId, networkRequestId, timestamp: at + 1 };
    emit('Log.entryAdded', { entry });
  }
  expect(rig.sightings).toMatchObject([
    { kind: 'listed', stamp: 1 },
    { kind: 'console', text: 'missed' },
  ]);
});

test('a session that no longer wants a lookout has its domains turned off', () => {
  const { rig, emit, switches, consoleId, detached } = watched();
  const ended = [consoleId()];
  rig.orders = null;
  rig.broker.monitors.review('A');
  emit('Page.javascriptDialogOpening', { type: 'alert', message: '' });
  expect(switches().slice(-2)).toEqual(['Network.disable', 'Log.disable']);
  expect(detached()).toEqual(ended);
  expect([rig.sightings, rig.faults]).toEqual([[], []]);
});
