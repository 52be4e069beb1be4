import { deepEqual, equal } from 'node:assert/strict';
import { startChromium } from '../../support/chromium.ts';
import { startLink } from '../../support/faulty-link.ts';
import { startSite } from '../../support/site.ts';
import { createTabhold } from '../../support/tabhold.ts';
import { until } from '../../support/until.ts';
import { roundTrips, type Work } from '../round-trips.ts';
import type { Figure, Row } from '../row.ts';

const SESSION = '/v1/sessions/job';

export const logins: Row = {
  name: 'logins',
  about: 'round trips to save, load, move and restore a login with one tab, of 1 origin and of 50',
  async measure() {
    const [site, tabhold, ...browsers] = await Promise.all([
      startSite(),
      createTabhold(),
      startChromium(),
      startChromium(),
      startChromium(),
    ]);
    const links = await Promise.all(browsers.map((browser) => startLink(browser)));
    await tabhold.text('daemon', 'start');
    // These keep the links up, so that no figure includes the start of a keeper.
    for (const { url } of links.slice(0, 2)) await tabhold.api('POST', '/v1/sessions', { attach: url });
    const url = site.page('/app', '<script>document.title = localStorage.token + sessionStorage.step</script>');
    const isSignedIn = async () => (await tabhold.api('GET', SESSION)).tabs[0].title === 'ada2';

    function worksFor(count: number): Work[] {
      const origins = [site.url(''), ...Array.from({ length: count - 1 }, (_, n) => `http://o${n}.shop.test`)];
      const state = {
        cookies: [{ name: 'sid', value: 'ada', domain: '127.0.0.1' }],
        origins: origins.map((origin) => ({ origin, localStorage: [{ name: 'token', value: 'ada' }] })),
        tabs: [{ url, current: true, sessionStorage: [{ name: 'step', value: '2' }] }],
      };
      const of = count === 1 ? '1 origin' : `${count} origins`;
      const atMost = (target: number) => (count === 1 ? target : undefined);
      const create = (request: object) =>
        tabhold.api('POST', '/v1/sessions', { name: 'job', attach: links[0].url, isolated: true, ...request });
      const end = () => tabhold.fetch('DELETE', SESSION);
      const renew = (request: object) => end().then(() => create(request));
      const check = () => until('the page to be signed in', isSignedIn);
      /** The works that leave a session as it was share one. */
      let kept: Promise<unknown> | undefined;
      const keep = () => (kept ??= renew({ state }));
      let side = 0;
      return [
        {
          name: `session new --state, ${of}`,
          atMost: atMost(6),
          prepare: end,
          run: async () => equal((await create({ state })).loaded.origins, count),
          check,
        },
        {
          name: `session load, ${of}`,
          prepare: () => renew({}),
          run: async () => equal((await tabhold.api('POST', `${SESSION}/load`, { state })).loaded.origins, count),
          check,
        },
        {
          name: `session save, ${of}`,
          atMost: atMost(3),
          prepare: keep,
          async run() {
            const saved = await tabhold.api('POST', `${SESSION}/save`);
            deepEqual([saved.state.origins.length, saved.lost], [count, []]);
          },
        },
        {
          name: `session move, ${of}`,
          prepare: keep,
          async run() {
            const { restoration } = await tabhold.api('POST', `${SESSION}/move`, { attach: links[++side % 2].url });
            equal(restoration.logins.origins, count);
          },
          check,
        },
        {
          name: `session restore, with a new keeper, ${of}`,
          async prepare() {
            await renew({ attach: links[2].url, state: { cookies: [], tabs: [{ url }] } });
            await browsers[2].restart();
            await until(
              'its browser to be gone',
              async () => (await tabhold.api('GET', SESSION)).state === 'browser_gone',
            );
          },
          async run() {
            const { restoration } = await tabhold.api('POST', `${SESSION}/restore`, { state });
            equal(restoration.logins.origins, count);
          },
          check,
        },
      ];
    }

    const figures: Figure[] = [];
    for (const count of [1, 50]) figures.push(...(await roundTrips(links, worksFor(count), 1)));
    return figures;
  },
};
