import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { playwrightScenarios } from '../parity/playwright/all.ts';
import { startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { openSession, type ScriptedSession } from './scripted-session.ts';

let link: FaultyLink;
let tabhold: Tabhold;
let bundle: string;

beforeAll(async () => {
  tabhold = await createTabhold();
  bundle = join(tabhold.folder, 'parity.cjs');
  const entry = repoPath('e2e/executor/parity-script.ts');
  const define = { 'import.meta.url': JSON.stringify(`file://${entry}`) };
  const [chromium] = await Promise.all([
    startChromium(),
    tabhold.text('daemon', 'start'),
    build({ entryPoints: [entry], outfile: bundle, bundle: true, platform: 'node', define }),
  ]);
  link = await startLink(chromium);
});

// By default, engine/parity.test.ts runs these scenarios through the same engine.
describe.runIf(SOAK).each([
  { name: 'the engine in the browser', seed: null },
  { name: 'that engine on a link that is cut at random', seed: 1 },
  { name: 'the local engine', engine: 'local', seed: null },
])('by exec, through $name', ({ engine, seed }) => {
  let session: ScriptedSession;

  beforeAll(async () => {
    session = await openSession(tabhold, { attach: link.url, isolated: seed !== null, engine });
    await session.value('0');
    if (seed) link.cutRandomly({ seed, everyMs: [50, 800] });
  });

  afterAll(() => link.restore());

  test.each(playwrightScenarios)('$name', async ({ name, expected }) => {
    const [file, title, folder] = [bundle, name, scratchFolder()].map((text) => JSON.stringify(text));
    expect(await session.value(`require(${file}).run(${title}, { browser, context }, ${folder})`)).toEqual(expected);
  });
});
