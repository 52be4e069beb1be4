import { equal } from 'node:assert/strict';
import { startSite } from '../../support/site.ts';
import { MODES, tabholdRig, withPage } from '../rig.ts';
import { duration, extraRoundTrips, type Row } from '../row.ts';
import { type Contestant, interleave } from '../timing.ts';

const TEXT = 'the quick brown fox jumps over a lazy do';
const FORM = `<input><button style="margin: 200px" onclick="document.title = document.querySelector('input').value">Go</button>`;

export const typing: Row = {
  name: 'typing',
  about: '40 keys typed and read back at 300 ms, with --pipeline-input and without',
  async measure() {
    const rttMs = 300;
    async function typist(pipelineInput: boolean): Promise<Contestant> {
      const { page, link } = await withPage(tabholdRig('keeper', { linked: true, pipelineInput }));
      return {
        async prepare() {
          link.shape();
          await page.setContent(FORM);
          await page.focus('input');
          link.shape({ delayMs: rttMs / 2 });
        },
        async run() {
          await page.keyboard.type(TEXT);
          equal(await page.evaluate('document.activeElement.value'), TEXT);
        },
      };
    }
    const ms = await interleave(
      { pipelined: await typist(true), plain: await typist(false) },
      { rounds: 3, warmUp: 0 },
    );
    const baseline = `${duration(ms.plain)} (${Math.round(ms.plain / rttMs)} round trips)`;
    return [{ ...extraRoundTrips('`--pipeline-input`', ms.pipelined, 0, rttMs, 5), baseline }];
  },
};

export const human: Row = {
  name: 'human',
  about: 'human.fill of 40 characters and human.click at 600 ms, against the same on loopback',
  async measure() {
    const rttMs = 600;
    const url = (await startSite()).page('/form', FORM);
    const script = `await human.fill('input', '${TEXT}'); await human.click('button')`;
    const contestants: Record<string, Contestant> = {};
    for (const mode of MODES) {
      const { tabhold, link } = await tabholdRig(mode, { linked: true });
      const at = (delayMs: number): Contestant => ({
        async prepare() {
          link.shape();
          await tabhold.text('exec', '-e', `await page.goto('${url}')`);
          link.shape({ delayMs });
        },
        run: () => tabhold.text('exec', '-e', script),
        check: async () => equal(await tabhold.text('exec', '-e', 'page.title()'), TEXT),
      });
      Object.assign(contestants, { [`near ${mode}`]: at(0), [`far ${mode}`]: at(rttMs / 2) });
    }
    const ms = await interleave(contestants, { rounds: 3, warmUp: 0 });
    const atMost = { direct: 20, keeper: 4 };
    return MODES.map((mode) =>
      extraRoundTrips(`${mode} link`, ms[`far ${mode}`], ms[`near ${mode}`], rttMs, atMost[mode]),
    );
  },
};
