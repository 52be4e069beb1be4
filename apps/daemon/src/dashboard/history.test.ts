import { expect, test } from 'vitest';
import { LinkHistory } from './history.ts';

const browser = (state: string, bytesIn = 0, bytesOut = 0): any => ({ state, link: { rttMs: 40, bytesIn, bytesOut } });

test('a sample holds rates, however late it was taken, and no round trip while the link is down', () => {
  const history = new LinkHistory();
  history.sample(1000, browser('ready', 5000, 100));
  history.sample(3000, browser('ready', 9000, 300));
  history.sample(4000, browser('reconnecting', 9000, 300));
  expect(history.samplesAfter(0)).toEqual([
    [3000, 40, 2000, 100],
    [4000, null, 0, 0],
  ]);
  expect(history.samplesAfter(3000)).toHaveLength(1);
});

test('an outage runs from the drop to the next ready, through failed attempts, and a first connect is none', () => {
  const history = new LinkHistory();
  const states = ['connecting', 'ready', 'reconnecting', 'failed', 'connecting', 'ready', 'reconnecting'];
  for (const [at, state] of states.entries()) history.stateChanged(at, browser(state));
  expect(history.outages).toEqual([
    { kind: 'outage', from: 2, to: 5 },
    { kind: 'outage', from: 6, to: null },
  ]);
});

test('only half an hour is kept, but an outage stays for as long as it lasts', () => {
  const history = new LinkHistory();
  for (const state of ['reconnecting', 'ready', 'reconnecting']) history.stateChanged(5, browser(state));
  for (let second = 0; second < 4000; second++) history.sample(second * 1000, browser('reconnecting'));
  expect(history.samplesAfter(0)).toHaveLength(1801);
  expect(history.outages).toEqual([{ kind: 'outage', from: 5, to: null }]);
});

test('samples stay in order when the clock is set back', () => {
  const history = new LinkHistory();
  for (const at of [1000, 2000, 3000, 4000, 2500, 3500]) history.sample(at, browser('ready'));
  expect(history.samplesAfter(0).map(([at]) => at)).toEqual([2000, 3500]);
});

test('an outage that began in silence is shown from the last byte, whatever states it passed', () => {
  const history = new LinkHistory();
  history.returned(5000, 2000);
  history.stateChanged(9000, browser('reconnecting'));
  history.returned(10_000, 4000);
  history.stateChanged(10_001, browser('ready'));
  expect(history.outages).toEqual([
    { kind: 'outage', from: 3000, to: 5000 },
    { kind: 'outage', from: 6000, to: 10_000 },
  ]);
});
