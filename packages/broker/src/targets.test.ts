import fc from 'fast-check';
import { expect, test } from 'vitest';
import { page, Rig } from '../test/rig.ts';

test('tabs made at once go to the sessions that asked, in whatever order they appear and are answered', () => {
  const steps = fc.shuffledSubarray(['a', 'a', 'b', 'b', 'c', 'c', 'stranger'], { minLength: 7 });
  fc.assert(
    fc.property(steps, (order) => {
      const rig = new Rig({ a: {}, b: {}, c: {} });
      const { targets } = rig.broker;
      const creations = Object.fromEntries(['a', 'b', 'c'].map((id) => [id, targets.expect(targets.session(id))]));
      const ownersWhenDecided = {};
      const decided = ({ info, owner }) => Object.assign(ownersWhenDecided, { [info.targetId]: owner?.id ?? null });
      const appeared = new Set();
      // A tab always appears before the reply that names it.
      for (const id of order) {
        if (appeared.has(id)) targets.created(creations[id], id);
        else targets.note(page(id), decided);
        appeared.add(id);
      }
      expect(ownersWhenDecided).toEqual({ a: 'a', b: 'b', c: 'c', stranger: null });
      expect(['a', 'b', 'c'].map((id) => rig.seenBy(id))).toEqual([['a'], ['b'], ['c']]);
    }),
    { seed: 9339 },
  );
});

test("nobody hears of a tab while it may be somebody's, and a failed creation frees it", () => {
  const rig = new Rig({ maker: {}, watcher: { allTabs: true } });
  const watcher = rig.connect('watcher');
  watcher.send('Target.setDiscoverTargets', { discover: true });
  const announced = () => watcher.events('Target.targetCreated').map(({ targetInfo }) => targetInfo.targetId);
  const { targets } = rig.broker;
  const creation = targets.expect(targets.session('maker'));
  rig.appear(page('new'));
  expect([announced(), rig.seenBy('watcher')]).toEqual([[], []]);
  targets.created(creation, undefined);
  expect([announced(), rig.seenBy('watcher'), rig.seenBy('maker')]).toEqual([['new'], ['new'], []]);
});

test('the first listing keeps bound tabs, reports missing ones, and binds no look-alike', () => {
  const rig = new Rig({ s: { tabs: { kept: true, closed: true } } }, [page('kept'), page('same-url')]);
  expect([rig.seenBy('s'), rig.gone]).toEqual([['kept'], ['closed']]);
});

test("popups from an outage are found in any order, but not those of an adopted tab, which may be its user's", () => {
  const rig = new Rig({ s: { tabs: { opened: true, adopted: false } } }, [
    page('grandchild', { openerId: 'child' }),
    page('child', { openerId: 'opened' }),
    page('opened'),
    page('adopted'),
    page('older', { openerId: 'adopted' }),
  ]);
  expect(rig.seenBy('s')).toEqual(['grandchild', 'child', 'opened', 'adopted']);
});

test("--all-tabs sees web tabs and their frames, and no internal, withheld or other session's tab", () => {
  const internal = [
    'chrome://settings',
    'devtools://devtools/',
    'chrome-extension://x/',
    'about:blank#tabhold-keeper',
    '',
  ];
  const rig = new Rig({ watcher: { allTabs: true }, isolated: { contextId: 'own' } }, [
    page('web'),
    page('frame', { type: 'iframe', parentId: 'web' }),
    ...internal.map((url) => page(`at ${url}`, { url })),
    page('withheld', { withheld: true }),
    page('prerendered', { subtype: 'prerender' }),
    page('private', { browserContextId: 'own' }),
  ]);
  expect([rig.seenBy('watcher'), rig.seenBy('isolated')]).toEqual([['web', 'frame'], ['private']]);
});

test('adopting a tab tells clients of that tab and its frames, and of no other target again', () => {
  const rig = new Rig({ a: { tabs: { mine: true } }, b: { tabs: { theirs: true } } });
  rig.appear(page('free'));
  rig.appear(page('frame', { type: 'iframe', parentId: 'free' }));
  const clients = [rig.connect('a'), rig.connect('b')];
  for (const client of clients) {
    client.send('Target.setDiscoverTargets', { discover: true });
    client.heard.length = 0;
  }
  rig.broker.targets.adopt('a', rig.broker.targets.get('free'));
  const heard = clients.map(({ heard }) =>
    heard.map(({ method, params }) => `${method} ${params.targetInfo.targetId}`),
  );
  expect(heard).toEqual([['Target.targetCreated free', 'Target.targetCreated frame'], []]);
});

test("an extension's worker is seen only by a session that was launched with extensions", () => {
  const rig = new Rig({ with: { extensions: true }, without: { allTabs: true } });
  rig.appear(page('worker', { type: 'service_worker', url: 'chrome-extension://abc/worker.js' }));
  rig.appear(page('of-a-site', { type: 'service_worker', url: 'https://a.test/worker.js' }));
  expect([rig.seenBy('with'), rig.seenBy('without')]).toEqual([['worker'], ['of-a-site']]);
});
