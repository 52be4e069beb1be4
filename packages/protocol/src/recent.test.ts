import { expect, test } from 'vitest';
import { Recent } from './recent.ts';

test('the least recently used entries give way, and a replaced one counts once', () => {
  const recent = new Recent<string>(10);
  for (const key of ['a', 'b', 'b', 'c']) recent.set(key, key, 3);
  recent.get('a');
  recent.set('d', 'd', 3);
  expect(['a', 'b', 'c', 'd'].map((key) => recent.get(key))).toEqual(['a', undefined, 'c', 'd']);
  recent.set('huge', 'huge', 11);
  expect(recent.get('huge')).toBeUndefined();
});
