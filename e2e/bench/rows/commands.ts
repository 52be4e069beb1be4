import { equal, match } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startLink } from '../../support/faulty-link.ts';
import { Program } from '../../support/program.ts';
import { startSite } from '../../support/site.ts';
import { createTabhold } from '../../support/tabhold.ts';
import { type Errand, findPeers } from '../peers.ts';
import { straightRig, tabholdRig } from '../rig.ts';
import { extraRoundTrips, type Row, timeRatio } from '../row.ts';
import { type Contestant, interleave } from '../timing.ts';

export const exec: Row = {
  name: 'exec',
  about: 'a warm exec of one evaluate, the whole process, against node -e 0 and the peers',
  async measure() {
    const { tabhold } = await tabholdRig('keeper');
    const contestants: Record<string, Contestant> = {
      node: { run: async () => equal((await new Program([process.execPath, '-e', '0']).done).code, 0) },
      tabhold: { run: async () => equal(await tabhold.text('exec', '-e', `return page.evaluate('6 * 7')`), '42') },
    };
    const peers = findPeers();
    for (const { name, attach } of peers) {
      const driver = await attach((await straightRig()).cdpUrl);
      contestants[name] = { run: async () => match(await driver.evaluate('6 * 7'), /\b42\b/) };
    }
    const ms = await interleave(contestants, { rounds: 30, warmUp: 3 });
    const atMost = Math.min(2.5, ...peers.map(({ name }) => ms[name] / ms.node));
    return [
      timeRatio('tabhold', ms.tabhold, ms.node, atMost),
      ...peers.map(({ name }) => timeRatio(name, ms[name], ms.node)),
    ];
  },
};

const RTT_MS = 300;

async function serveErrand(): Promise<Errand> {
  const form = `<input id=first><input id=last><output id=out></output>
    <button onclick="out.value = 'Hello, ' + first.value + ' ' + last.value">Greet</button>`;
  const url = (await startSite()).page('/form', form);
  const script = `await page.goto('${url}'); await page.fill('#first', 'Ada'); await page.fill('#last', 'Byron');
    await page.click('button'); return await page.textContent('output')`;
  return { url, script };
}

/** A daemon beside its browser, and a way to run the errand on it from `delayMs` away. */
async function remoteDaemon(scheme: 'http' | 'https', { script }: Errand) {
  const tabhold = await createTabhold();
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(tabhold.folder, name));
  if (scheme === 'https') {
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
    Object.assign(tabhold.env, { TABHOLD_TLS_CERT: cert, TABHOLD_TLS_KEY: key, NODE_EXTRA_CA_CERTS: cert });
  }
  await tabhold.newSession();
  const link = await startLink(tabhold);
  const env = { TABHOLD_DAEMON: `${scheme}://127.0.0.1:${link.port}`, TABHOLD_TOKEN: tabhold.token };
  return (delayMs: number): Contestant => ({
    prepare: async () => link.shape({ delayMs }),
    run: async () => equal(await tabhold.text('exec', '-e', script, { env }), 'Hello, Ada Byron'),
  });
}

export const remote: Row = {
  name: 'remote',
  about:
    'goto, two fills, a click and a read at 300 ms with the daemon beside the browser, against loopback and the peers',
  async measure() {
    const errand = await serveErrand();
    const contestants: Record<string, Contestant> = {};
    for (const scheme of ['http', 'https'] as const) {
      const from = await remoteDaemon(scheme, errand);
      Object.assign(contestants, { [`near ${scheme}`]: from(0), [`far ${scheme}`]: from(RTT_MS / 2) });
    }

    const local = await tabholdRig('keeper', { linked: true });
    const acrossTheLink = [
      { name: 'daemon beside the CLI', link: local.link, run: () => local.tabhold.text('exec', '-e', errand.script) },
    ];
    for (const { name, attach } of findPeers()) {
      const { link, cdpUrl } = await straightRig({ linked: true });
      const driver = await attach(cdpUrl);
      acrossTheLink.push({ name, link, run: () => driver.runErrand(errand) });
    }
    for (const { name, link, run } of acrossTheLink) {
      link.shape({ delayMs: RTT_MS / 2 });
      contestants[name] = { run: async () => match(await run(), /Hello, Ada Byron/) };
    }

    const ms = await interleave(contestants, { rounds: 3 });
    return [
      extraRoundTrips('daemon beside the browser', ms['far http'], ms['near http'], RTT_MS, 3),
      extraRoundTrips('the same over TLS', ms['far https'], ms['near https'], RTT_MS, 3),
      ...acrossTheLink.map(({ name }) => timeRatio(name, ms[name], ms['far http'])),
    ];
  },
};
