import { equal } from 'node:assert/strict';
import { openScope } from '../../support/cleanup.ts';
import { connectPlaywright } from '../../support/clients.ts';
import { retainedKilobytes } from '../inspector.ts';
import { MODES, type Mode, startDaemon, tabholdRig } from '../rig.ts';
import { type Figure, type Row, timeRatio } from '../row.ts';
import { type Contestant, interleave, timed } from '../timing.ts';

async function connectAndCall(cdpUrl: string) {
  const { browser, page } = await connectPlaywright(cdpUrl);
  equal(await page.evaluate('6 * 7'), 42);
  return browser;
}

export const foreignTabs: Row = {
  name: 'foreign-tabs',
  about: 'a Playwright connect and first call with 200 foreign tabs, against none',
  async measure() {
    const [empty, crowded] = [await tabholdRig('direct'), await tabholdRig('direct')];
    const stranger = await crowded.chromium.cdp();
    for (let tab = 0; tab < 200; tab++) await stranger.openTab();

    const contestants: Record<string, Contestant> = {};
    for (const [name, { chromium, cdpUrl }] of Object.entries({ empty, crowded })) {
      const kept = await (await startDaemon('keeper link')).api('POST', '/v1/sessions', {
        attach: chromium.url,
        link: 'keeper',
      });
      for (const [mode, url] of [
        ['direct', cdpUrl],
        ['keeper', kept.cdpUrl],
      ]) {
        let last;
        contestants[`${name} ${mode}`] = {
          prepare: async () => last?.close(),
          async run() {
            last = await connectAndCall(url);
          },
        };
      }
    }
    const ms = await interleave(contestants, { rounds: 25, warmUp: 3 });
    return MODES.map((mode) => timeRatio(`${mode} link`, ms[`crowded ${mode}`], ms[`empty ${mode}`], 2));
  },
};

async function growingDaemon(mode: Mode) {
  const { tabhold, newSession, cdpUrl } = await tabholdRig(mode);
  // The first session pays for the link and for code that has not run yet, which would flatter the larger count.
  await connectAndCall(cdpUrl);
  const startedAt = await retainedKilobytes(tabhold);
  let count = 0;
  let totalMs = 0;
  return {
    async add(sessions: number) {
      for (let added = 0; added < sessions; added++, count++) {
        totalMs += await timed(async () => connectAndCall((await newSession()).cdpUrl));
      }
    },
    perSession: async () => ({
      ms: totalMs / count,
      kilobytes: ((await retainedKilobytes(tabhold)) - startedAt) / count,
    }),
  };
}

export const sessions: Row = {
  name: 'sessions',
  about: 'time and daemon memory per session at 100 sessions with a client each, against 10',
  async measure() {
    const figures: Figure[] = [];
    for (const mode of MODES) {
      const closeScope = openScope();
      const [small, large] = [await growingDaemon(mode), await growingDaemon(mode)];
      for (let round = 0; round < 10; round++) {
        await small.add(1);
        await large.add(10);
      }
      const [ten, hundred] = [await small.perSession(), await large.perSession()];
      figures.push(timeRatio(`time, ${mode} link`, hundred.ms, ten.ms, 1.5), {
        work: `memory, ${mode} link`,
        measured: `${Math.round(hundred.kilobytes)} KB`,
        baseline: `${Math.round(ten.kilobytes)} KB`,
        score: hundred.kilobytes / ten.kilobytes,
        unit: '×',
        atMost: 1.5,
      });
      await closeScope();
    }
    return figures;
  },
};
