import { expect, test } from 'vitest';
import { classify } from './classify.ts';

const known = { guid: 'g', defaultContext: 'c' };
const found = (guid, defaultContext, ...targetIds) => ({ guid, defaultContext, targetIds: new Set(targetIds) });

test.each([
  ['a bound tab in the list proves it, whatever a proxy does to the marks', found('x', null, 'tab'), 'same'],
  ['with its tabs closed, the default context proves it', found(null, 'c', 'other'), 'same'],
  ['with no context id, the GUID does', found('g', null), 'same'],
  ['a restarted browser has other marks', found('x', 'y', 'other'), 'another'],
  ['a GUID that a proxy keeps for every browser does not outweigh the context', found('g', 'y'), 'another'],
  ['with no evidence it is not trusted', found(null, null, 'other'), 'another'],
  ['a list that cannot be read decides nothing', { guid: 'x', defaultContext: 'y', targetIds: null }, 'unknown'],
])('%s', (_, finding, verdict) => {
  expect(classify(known, ['tab'], finding)).toBe(verdict);
});
