import { expect, test } from 'vitest';
import { readCheckpoint } from './checkpoint.ts';
import { Staleness } from './staleness.ts';

test('storage is as old as the first change that has not been read', () => {
  const staleness = new Staleness(0);
  staleness.hearing([], 5);
  expect(staleness.asOf(10)).toBe(10);
  staleness.changed('hung tab', 20);
  staleness.changed('origin', 30);
  staleness.changed('hung tab', 40);
  staleness.read('origin', 50, true);
  expect(staleness.asOf(60)).toBe(20);
  staleness.forget('hung tab');
  expect(staleness.asOf(70)).toBe(50);
  staleness.read('origin', 80, false);
  expect(staleness.asOf(90)).toBe(90);
});

test('after an outage it is as old as the outage, until it has been read again', () => {
  const staleness = new Staleness(10);
  staleness.hearing(['tab'], 500);
  expect(staleness.asOf(600)).toBe(10);
  staleness.read('tab', 700, false);
  staleness.deaf(800);
  expect(staleness.asOf(900)).toBe(800);
});

test.each([
  ['storage that lags', { takenAt: 90, storageAt: 20 }, { takenAt: 10 }, 20],
  ['storage that has caught up since', { takenAt: 90, storageAt: 20 }, { takenAt: 95 }, 90],
  ['storage that has not changed for long', { takenAt: 90, storageAt: 90 }, { takenAt: 10 }, 90],
  ["the first release's files", { takenAt: 90 }, {}, 90],
])('a checkpoint with %s has the age of its oldest part', (_, cookies, storage, takenAt) => {
  const contents = { cookies: { cookies: [], tabs: [], ...cookies }, storage: { origins: [], tabs: [], ...storage } };
  expect(readCheckpoint({ read: (_id, name) => contents[name] } as any, 's')?.takenAt).toBe(takenAt);
});
