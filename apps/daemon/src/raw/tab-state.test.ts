import { ADD_SCRIPT, REMOVE_SCRIPT } from '@tabhold/protocol/cdp/state-commands';
import { expect, test } from 'vitest';
import { after, NO_STATE, type TabState } from './tab-state.ts';

function play(...calls: (string | [method: string, params: object, result?: object])[]): TabState {
  return calls.reduce<TabState>((state, call) => {
    const [method, params = {}, result = {}] = typeof call === 'string' ? [call] : call;
    return after(state, { method, params }, result);
  }, NO_STATE);
}

test.each([
  'Runtime.evaluate',
  'Page.navigate',
  'Page.captureScreenshot',
  'Page.handleJavaScriptDialog',
  'DOM.setAttributeValue',
  'Input.dispatchKeyEvent',
  'Network.setCookie',
  'Network.clearBrowserCookies',
  'Accessibility.getFullAXTree',
  'Target.createTarget',
  'Page.disable',
])('%s leaves nothing on the CDP session', (method) => {
  expect(play(method)).toBe(NO_STATE);
});

test.each([
  'Fetch.enable',
  'Runtime.addBinding',
  'Debugger.setBreakpointByUrl',
  'Emulation.setVirtualTimePolicy',
  'Network.setBlockedURLs',
  'Page.startScreencast',
  'Target.setAutoAttach',
  'Target.createBrowserContext',
  'Unheard.of',
])('%s sets state that is not restored', (method) => {
  expect(play(method, method)).toEqual({ steps: {}, others: [method] });
});

test.each([
  ['Fetch.enable', 'Fetch.disable'],
  ['Debugger.setBreakpointByUrl', 'Debugger.disable'],
  ['Network.setExtraHTTPHeaders', 'Network.disable'],
  ['Page.startScreencast', 'Page.stopScreencast'],
  ['Tracing.start', 'Tracing.end'],
  ['Emulation.setDeviceMetricsOverride', 'Emulation.clearDeviceMetricsOverride'],
])('%s is undone by %s', (set, undo) => {
  expect(play('Log.enable', set, undo)).toEqual(play('Log.enable'));
});

test('what is set again has its last value and its first place', () => {
  const zone = (timezoneId: string) => ['Emulation.setTimezoneOverride', { timezoneId }] as [string, object];
  const { steps } = play('DOM.enable', zone('UTC'), 'CSS.enable', 'DOM.enable', zone('Asia/Tokyo'));
  expect(Object.values(steps)).toEqual([
    { method: 'DOM.enable', params: {} },
    { method: 'Emulation.setTimezoneOverride', params: { timezoneId: 'Asia/Tokyo' } },
    { method: 'CSS.enable', params: {} },
  ]);
});

test('a script is kept until it is removed, and is not run at once a second time', () => {
  const { steps } = play(
    [ADD_SCRIPT, { source: 'a' }, { identifier: '1' }],
    [ADD_SCRIPT, { source: 'b', runImmediately: true }, { identifier: '2' }],
    [REMOVE_SCRIPT, { identifier: '1' }],
  );
  expect(Object.values(steps)).toEqual([{ method: ADD_SCRIPT, params: { source: 'b' } }]);
});

test('a row that the first release stored is understood', () => {
  const stored: TabState = JSON.parse(`{"steps":{
    "Page.enable":{"method":"Page.enable","params":{}},
    "Page.addScriptToEvaluateOnNewDocument 1+":{"method":"Page.addScriptToEvaluateOnNewDocument","params":{"source":"a"}},
    "Emulation.setDeviceMetricsOverride":{"method":"Emulation.setDeviceMetricsOverride","params":{"width":1}}
  },"others":["Page.startScreencast"]}`);
  const undoing = [
    { method: REMOVE_SCRIPT, params: { identifier: '1+' } },
    { method: 'Emulation.clearDeviceMetricsOverride', params: {} },
    { method: 'Page.stopScreencast', params: {} },
  ];
  expect(undoing.reduce((state, step) => after(state, step, {}), stored)).toEqual(play('Page.enable'));
});
