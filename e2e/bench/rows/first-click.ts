import { equal } from 'node:assert/strict';
import { connectMcp } from '../../agents/mcp-client.ts';
import { startChromium } from '../../support/chromium.ts';
import { startLink } from '../../support/faulty-link.ts';
import { repoPath } from '../../support/repo.ts';
import { startSite } from '../../support/site.ts';
import { createTabhold, type Tabhold } from '../../support/tabhold.ts';
import { times } from '../options.ts';
import { duration, extraRoundTrips, type Figure, type Row } from '../row.ts';
import { median, timed } from '../timing.ts';

const RTT_MS = 300;

interface Agent {
  exec(code: string): Promise<string>;
  snapshot(): Promise<string>;
}

const AGENTS: Record<string, (tabhold: Tabhold, endpoint: string) => Promise<Agent>> = {
  async CLI(tabhold, endpoint) {
    await tabhold.text('session', 'new', '--attach', endpoint);
    return { exec: (code) => tabhold.text('exec', '-e', code), snapshot: () => tabhold.text('snapshot', '-i') };
  },
  async MCP(tabhold, endpoint) {
    const { text } = await connectMcp(tabhold, [
      process.execPath,
      repoPath('bin/tabhold.js'),
      'mcp',
      '--attach',
      endpoint,
    ]);
    return { exec: (code) => text('execute', { code }), snapshot: () => text('snapshot', { interactive: true }) };
  },
};

export const firstClick: Row = {
  name: 'first-click',
  about:
    "round trips for a new session's first click by ref at 300 ms, with no flag and no pause, by the CLI and by MCP",
  async measure() {
    const url = (await startSite()).page('/', `<button onclick="document.title = 'clicked'">Go</button>`);
    const chromium = await startChromium({ stock: true });
    const link = await startLink(chromium);

    /** With a new daemon, and so a keeper that has no code yet. */
    async function attempt(name: string, rttMs: number) {
      const tabhold = await createTabhold();
      link.shape({ delayMs: rttMs / 2 });
      const began = performance.now();
      const agent = await AGENTS[name](tabhold, link.url);
      await agent.exec(`await page.goto('${url}')`);
      const [, ref] = /ref=(\w+)/.exec(await agent.snapshot());
      const click = await timed(() => agent.exec(`await page.locator('aria-ref=${ref}').click()`));
      const all = performance.now() - began;
      link.shape();
      equal((await agent.exec('page.title()')).split('\n')[0], 'clicked');
      await tabhold.text('daemon', 'stop', '--end-sessions');
      return { click, all };
    }

    const figures: Figure[] = [];
    for (const name of Object.keys(AGENTS)) {
      const [near, far] = [[], []];
      while (far.length < times(3)) {
        near.push(await attempt(name, 0));
        far.push(await attempt(name, RTT_MS));
      }
      const middle = (attempts, key: string) => median(attempts.map((one) => one[key]));
      const work = `the click, by ${name} (${duration(middle(far, 'all'))} from nothing)`;
      figures.push(extraRoundTrips(work, middle(far, 'click'), middle(near, 'click'), RTT_MS, 1.5));
    }
    return figures;
  },
};
