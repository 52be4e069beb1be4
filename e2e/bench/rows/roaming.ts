import { equal, match } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium as playwright } from 'playwright-core';
import { startGateway } from '../../endpoints/servers.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { startChromium } from '../../support/chromium.ts';
import { connectPlaywright } from '../../support/clients.ts';
import { startLink } from '../../support/faulty-link.ts';
import { closeLid } from '../../support/lid.ts';
import { POOR, startRealNetwork, whyNoRealNetwork } from '../../support/real-network.ts';
import { createTabhold, type Tabhold } from '../../support/tabhold.ts';
import { GREETING, serveJob } from '../job.ts';
import { options, times } from '../options.ts';
import { duration, type Figure, type Row, timeRatio } from '../row.ts';
import { type Contestant, interleave, median, timed } from '../timing.ts';

const RTT_100 = { delayMs: 50 };

function seconds(work: string, ms: number, atMost?: number): Figure {
  return { work, measured: duration(ms), baseline: '', score: ms / 1000, unit: ' s', atMost };
}

async function startDaemon(env = {}): Promise<Tabhold> {
  const tabhold = await createTabhold({}, env);
  await tabhold.text('daemon', 'start');
  return tabhold;
}

/** A stock Playwright on a new session, whose engine has crossed. */
async function attach(tabhold: Tabhold, endpoint: string) {
  const { id, cdpUrl } = await tabhold.api('POST', '/v1/sessions', { attach: endpoint });
  await tabhold.text('exec', '-s', id, '-e', 'page.title()');
  const { page } = await connectPlaywright(cdpUrl);
  let calls = await page.evaluate<number>('calls = 0');
  return { page, call: async () => equal(await page.evaluate('++calls'), ++calls) };
}

/** The median time of a call that is made right after `fault`, on a link that has had time to settle. */
async function firstAnswer(call: () => Promise<void>, fault: () => unknown): Promise<number> {
  const prepare = async () => {
    await call();
    await sleep(500);
    await fault();
  };
  return (await interleave({ call: { prepare, run: call } }, { rounds: 5, warmUp: 0 })).call;
}

function lacksRealNetwork(): boolean {
  const obstacle = whyNoRealNetwork();
  if (obstacle) console.error(`Skipped, since ${obstacle}.`);
  return obstacle !== null;
}

export const silentDrop: Row = {
  name: 'silent-drop',
  about: 'the first answer after a socket has gone silent, at a round trip of 100 ms',
  async measure() {
    const [chromium, sshd] = await Promise.all([startChromium({ stock: true }), startSshd()]);
    const link = await startLink(chromium);
    const [tabhold, other] = await Promise.all([startDaemon(), startDaemon(sshd.env)]);
    const plain = await attach(tabhold, link.url);
    const ssh = await attach(other, `ssh://box/${chromium.port}`);
    for (const slow of [link, sshd.link]) slow.shape(RTT_100);
    const sleepAndMove = () => closeLid(tabhold, () => sleep(2000).then(() => link.abandon()));
    return [
      seconds('a port', await firstAnswer(plain.call, () => link.abandon()), 2),
      seconds('over ssh', await firstAnswer(ssh.call, () => sshd.link.abandon()), 4),
      seconds('after a wake', await firstAnswer(plain.call, sleepAndMove), 1),
    ];
  },
};

export const blackhole: Row = {
  name: 'blackhole',
  about: 'the first answer once a real network that lost every packet for 60 s has returned, at 100 ms',
  async measure() {
    if (lacksRealNetwork()) return [];
    const chromium = await startChromium({ stock: true });
    // Side by side, since much depends on where in the round of attempts the path returns.
    const outagesMs = options.quick ? [12_000, 29_000, 33_700] : [57_400, 60_000, 63_700];
    const answers = outagesMs.map(async (outageMs) => {
      const network = await startRealNetwork({ ...RTT_100, loss: 0 });
      const { call } = await attach(await network.startDaemon(), await network.serve(chromium));
      network.weather.loss = 1;
      const answered = call();
      await sleep(outageMs);
      network.weather.loss = 0;
      return timed(() => answered);
    });
    return [seconds('the slowest of three', Math.max(...(await Promise.all(answers))), 2)];
  },
};

export const realNetwork: Row = {
  name: 'real-network',
  about: 'real TCP with 150 ms each way and 2% loss: the cold start, the five-step job and a change of address',
  async measure() {
    if (lacksRealNetwork()) return [];
    const [job, network] = await Promise.all([serveJob(), startRealNetwork({ ...POOR })]);
    const tabhold = await network.startDaemon();
    const [own, other] = await Promise.all([startChromium({ stock: true }), startChromium({ stock: true })]);
    const endpoint = await network.serve(own);
    const straightUrl = await network.via(await network.serve(other));
    const greets =
      (run: () => Promise<string>): Contestant['run'] =>
      async () =>
        match(await run(), RegExp(GREETING));
    const exec = () => tabhold.text('exec', '-e', job.script);

    // Each round starts from nothing, and then does the job again. The two go side by side, on browsers of their own.
    const ms = { straight: [], straightAgain: [], cold: [], again: [] };
    for (let round = 0; round < times(4); round++) {
      const straight = async () => {
        let page;
        const start = async () => {
          page = await (await playwright.connectOverCDP(straightUrl)).contexts()[0].newPage();
          return job.run(page);
        };
        ms.straight.push(await timed(greets(start)));
        ms.straightAgain.push(await timed(greets(() => job.run(page))));
        await page.close();
        await page.context().browser().close();
      };
      const held = async () => {
        ms.cold.push(await timed(greets(() => tabhold.newSession('--attach', endpoint).then(exec))));
        ms.again.push(await timed(greets(exec)));
        await tabhold.api('DELETE', '/v1/sessions/-');
      };
      await Promise.all([straight(), held()]);
    }
    const { call } = await attach(tabhold, endpoint);
    return [
      timeRatio('cold start and the five-step job, by `exec`', median(ms.cold), median(ms.straight)),
      timeRatio('the job again', median(ms.again), median(ms.straightAgain)),
      seconds('the first answer after a change of address', await firstAnswer(call, () => network.changeAddress())),
    ];
  },
};

/** Random, so that neither compression nor an earlier reply makes it smaller. */
const noise = (bytes: number) => `Array.from({ length: ${bytes / 1000} }, () =>
  btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(999))))).join('')`;

export const jitter: Row = {
  name: 'jitter',
  about: '10 minutes at 30 KB/s with 100 to 500 ms of jitter and large replies, against a link with no second path',
  async measure() {
    const endAt = performance.now() + (options.quick ? 30_000 : 600_000);
    // Both are behind a gateway, but only a URL that names its browser gets a second path.
    const ways = [undefined, '/chromium'].map(async (path) => {
      const link = await startLink(await startGateway(await startChromium({ stock: true }), { path }));
      return { link, ...(await attach(await startDaemon(), link.url)) };
    });
    const rigs = await Promise.all(ways);
    const dialled = rigs[0].link.counts.connections;
    for (const { link } of rigs) link.shape({ bytesPerSecond: 30_000, jitterMs: [100, 500] });

    const totalMs = [0, 0];
    for (let round = 0; performance.now() < endAt; round++) {
      const work = async ({ page, call }: (typeof rigs)[number]) => {
        for (let small = 0; small < 4; small++) await call();
        const text = await page.evaluate<string>(noise(round % 2 ? 300_000 : 60_000));
        equal(await page.evaluate(`'${[...text.slice(0, 40_000)].reverse().join('')}'.length`), 40_000);
      };
      const ms = await Promise.all(rigs.map((rig) => timed(() => work(rig))));
      for (const index of [0, 1]) totalMs[index] += ms[index];
      await sleep(1500 * (round % 3));
    }
    const dials = rigs[0].link.counts.connections - dialled;
    return [
      timeRatio('the same work', totalMs[0], totalMs[1], 1.05),
      { work: 'needless dials', measured: String(dials), baseline: '0', score: dials, unit: '×', atMost: 1 },
    ];
  },
};
