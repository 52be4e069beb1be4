import { match } from 'node:assert/strict';
import { connectMcp } from '../../agents/mcp-client.ts';
import { repoPath } from '../../support/repo.ts';
import { startSite } from '../../support/site.ts';
import { tabholdRig } from '../rig.ts';
import { roundTrips, type Work } from '../round-trips.ts';
import type { Row } from '../row.ts';

const PAGE = `<input aria-label="Name" onkeydown="heading.textContent = 'pressed'">
<button onclick="heading.textContent = 'clicked'">Go</button><h1 id="heading">ready</h1>`;

type Step = (verb: string, inputs: Record<string, string>) => Promise<string>;

export const steps: Row = {
  name: 'steps',
  about: 'round trips of open, click, fill and press with their snapshots, by the CLI and by MCP',
  async measure() {
    const url = (await startSite()).page('/', PAGE);
    const { tabhold, link, session } = await tabholdRig('keeper', { linked: true });
    const mcp = await connectMcp(tabhold, [process.execPath, repoPath('bin/tabhold.js'), 'mcp', '-s', session.id]);
    const ways: Record<string, Step> = {
      CLI: (verb, inputs) => tabhold.text(verb, ...Object.values(inputs), '-s', session.id),
      MCP: mcp.text,
    };

    const works = Object.entries(ways).flatMap(([way, step]) => {
      const load = () => step('open', { url });
      const focus = () => load().then(() => step('click', { target: 'input' }));
      const work = (verb: string, inputs: Record<string, string>, shows: RegExp, prepare: Work['run']): Work => {
        return {
          name: `${verb}, by ${way}`,
          atMost: 1.5,
          prepare,
          run: async () => match(await step(verb, inputs), shows),
        };
      };
      return [
        work('open', { url }, /ready/, load),
        work('click', { target: 'button' }, /clicked/, load),
        work('fill', { target: 'input', text: 'kettle' }, /kettle/, load),
        work('press', { key: 'Enter' }, /pressed/, focus),
      ];
    });
    return roundTrips(link, works);
  },
};
