import { ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectCdp } from '../../support/cdp.ts';
import type { Chromium } from '../../support/chromium.ts';
import { times } from '../options.ts';
import { tabholdRig } from '../rig.ts';
import { levelling, type Row, STAGES } from '../row.ts';

const CALLS_BETWEEN_RESETS = 1000;
const CALLS_IN_FLIGHT = 50;

/** Resident memory. */
export function megabytes(pid: number): number {
  return (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) * 1024) / 1e6;
}

/** Chromium does not say which renderer is the keeper's, but no other runs script for every message. */
export async function keeperPid(chromium: Chromium): Promise<number> {
  const { processInfo } = await (await chromium.cdp()).send('SystemInfo.getProcessInfo');
  return processInfo.filter(({ type }) => type === 'renderer').sort((a, b) => b.cpuTime - a.cpuTime)[0].id;
}

export const memory: Row = {
  name: 'memory',
  about: 'resident memory when idle, and over a million messages and 500 reconnects',
  async measure() {
    const { tabhold, chromium, link, session } = await tabholdRig('keeper', { linked: true });
    const pid = await tabhold.pid();
    await sleep(10_000);
    const idle = megabytes(pid);

    const client = await connectCdp(session.cdpUrl);
    const sessionId = await client.attach(session.tabs[0].targetId);
    // This call goes to the tab's renderer and leaves nothing there.
    const call = async () => ok((await client.send('Runtime.getIsolateId', {}, sessionId)).id);
    const caller = async () => {
      for (let made = 0; made < CALLS_BETWEEN_RESETS / CALLS_IN_FLIGHT; made++) await call();
    };

    const daemon: number[] = [];
    const keeper: number[] = [];
    const resetsPerStage = times(500 / STAGES);
    for (let stage = 0; stage < STAGES; stage++) {
      for (let reset = 0; reset < resetsPerStage; reset++) {
        link.reset();
        await Promise.all(Array.from({ length: CALLS_IN_FLIGHT }, caller));
      }
      daemon.push(megabytes(pid));
      keeper.push(megabytes(await keeperPid(chromium)));
    }

    const { resumes } = (await tabhold.status()).browsers[0].link;
    const load = `${(2 * CALLS_BETWEEN_RESETS * STAGES * resetsPerStage).toLocaleString('en')} messages and ${resumes} reconnects`;
    return [
      {
        work: 'idle daemon with a session',
        measured: `${Math.round(idle)} MB`,
        baseline: '',
        score: idle,
        unit: ' MB',
        atMost: 100,
      },
      levelling(`daemon, ${load}`, daemon),
      levelling("keeper's renderer, the same", keeper),
    ];
  },
};
