// These run in a page, so each must stand alone.

import type { PageCalls } from '../page-calls.ts';

type Witness = { arrival?: (refused: string[]) => Promise<void> };

export const readItems: PageCalls['readItems'] = ({ area }) => {
  const storage = window[area];
  const names = Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? '');
  return names.map((name) => ({ name, value: storage.getItem(name) ?? '' }));
};

export const writeItems: PageCalls['writeItems'] = ({ area, items }) => {
  const refused: string[] = [];
  for (const { name, value } of items) {
    try {
      window[area].setItem(name, value);
    } catch {
      refused.push(name);
    }
  }
  return refused;
};

export const expectItems: PageCalls['expectItems'] = ({ items }) => {
  const missing = new Map(items.map(({ name, value }) => [name, value]));
  for (const [name, value] of missing) if (localStorage.getItem(name) === value) missing.delete(name);
  let check = (): void => {};
  // By its event, an item counts even if an open page has replaced it since.
  addEventListener('storage', ({ key, newValue }) => {
    if (key !== null && missing.get(key) === newValue) missing.delete(key);
    check();
  });
  (globalThis as Witness).arrival = (refused) =>
    new Promise((resolve) => {
      for (const name of refused) missing.delete(name);
      check = () => void (missing.size === 0 && resolve());
      check();
    });
};

export const awaitItems: PageCalls['awaitItems'] = (refused) =>
  (globalThis as Witness as Required<Witness>).arrival(refused);
