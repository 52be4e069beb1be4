// What Playwright does with Node's own network and memory, a script can also do through an engine.

import { execFileSync } from 'node:child_process';
import { createPrivateKey, createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { listen } from '../support/ports.ts';
import { SOAK } from '../support/soak.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

describe.each([
  { name: 'in the browser', options: {}, mib: SOAK ? 130 : 7 },
  { name: 'beside the daemon', options: { engine: 'local' }, mib: 7 },
])('with its engine $name', ({ options, mib }) => {
  let exec: (script: string) => Promise<string>;

  beforeAll(async () => {
    const { id } = await rig.session(options);
    exec = (script) => rig.tabhold.text('exec', '-s', id, '--timeout', '100s', '-e', script);
  });

  test("a context's pages and requests show its client certificate, to its origin alone", async () => {
    const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(scratchFolder(), name));
    const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=alice'.split(' ');
    execFileSync('openssl', [...args, '-out', cert, '-keyout', key], { stdio: 'pipe' });
    const tls = { cert: readFileSync(cert), key: readFileSync(key), requestCert: true, rejectUnauthorized: false };
    const server = createServer(tls, ({ socket }, response) =>
      response.end((socket as TLSSocket).getPeerCertificate().subject?.CN ?? 'nobody'),
    );
    const port = await listen(server);
    defer(() => server.close().closeAllConnections());
    const making = (keyPath: string) => `const context = await browser.newContext({ ignoreHTTPSErrors: true,
      clientCertificates: [{ origin: 'https://127.0.0.1:${port}', certPath: '${cert}', keyPath: '${keyPath}' }] });`;

    const seen = await exec(`{ ${making(key)}
      const tab = await context.newPage(), seen = [];
      for (const url of ['https://127.0.0.1:${port}', 'https://localhost:${port}']) {
        seen.push(await (await tab.goto(url)).text(), await (await context.request.get(url)).text());
      }
      await context.close();
      return seen.join(' ') }`);

    expect(seen).toBe('alice alice nobody nobody');
    expect(await exec(`try { ${making(cert)} } catch ({ message }) { return message }`)).toContain(
      'Failed to load client certificate',
    );
  });

  test.runIf(SOAK || !options.engine)(
    'a virtual passkey signs with a key that was seeded, or that the page made',
    async () => {
      const seeded = generateKeyPairSync('ec', { namedCurve: 'P-256' });
      const keys = {
        id: 'c2VlZGVk',
        userHandle: 'dXNlcg',
        privateKey: seeded.privateKey.export({ format: 'der', type: 'pkcs8' }).toString('base64url'),
        publicKey: seeded.publicKey.export({ format: 'der', type: 'spki' }).toString('base64url'),
      };
      const script = `const own = await browser.newContext(), tab = await own.newPage();
      await own.credentials.create('localhost', ${JSON.stringify(keys)});
      await own.credentials.install();
      await tab.goto('${rig.site.twinUrl('/passkey')}');
      const proofs = await tab.evaluate(async () => {
        const challenge = new Uint8Array(16), user = { id: challenge, name: 'a', displayName: 'a' };
        const pubKeyCredParams = [{ type: 'public-key', alg: -7 }];
        const made = await navigator.credentials.create({ publicKey: { challenge, user, pubKeyCredParams, rp: { name: 'a' } } });
        return Promise.all([new TextEncoder().encode('seeded'), made.rawId].map(async (id) => {
          const { response } = await navigator.credentials.get({ publicKey: { challenge, allowCredentials: [{ type: 'public-key', id }] } });
          const digest = await crypto.subtle.digest('SHA-256', response.clientDataJSON);
          return [response.authenticatorData, digest, response.signature].map((part) => [...new Uint8Array(part)]);
        }));
      });
      const stored = await own.credentials.get();
      await own.close();
      return JSON.stringify({ proofs, stored })`;

      const { proofs, stored } = JSON.parse(await exec(script));

      const der = (text: string) => ({ key: Buffer.from(text, 'base64url'), format: 'der' as const });
      const made = createPublicKey({ ...der(stored[1].publicKey), type: 'spki' });
      expect(createPublicKey(createPrivateKey({ ...der(stored[1].privateKey), type: 'pkcs8' })).equals(made)).toBe(
        true,
      );
      for (const [at, key] of [seeded.publicKey, made].entries()) {
        const [data, digest, signature] = proofs[at];
        expect(verify('sha256', Buffer.from([...data, ...digest]), key, Buffer.from(signature))).toBe(true);
      }
    },
  );

  test.runIf(SOAK || !options.engine)(
    `bodies of ${mib} MiB go out and come back whole`,
    { timeout: 120_000 },
    async () => {
      const echo = rig.site.route('/echo', async (request, response) =>
        response.setHeader('x-type', request.headers['content-type']!).end(Buffer.concat(await request.toArray())),
      );

      const answers = await exec(`const data = require('node:crypto').randomBytes(${mib} * 2 ** 20);
      const post = (options) => context.request.post('${echo}', options);
      const file = { name: 'a.bin', mimeType: 'text/plain', buffer: data.subarray(0, 7 * 2 ** 20) };
      const text = 'é'.repeat(${mib > 7 ? 9_000_000 : 9});
      const json = await post({ data: { text } });
      return [
        (await (await post({ data })).body()).equals(data),
        (await (await post({ multipart: { file } })).body()).includes(file.buffer),
        (await json.json()).text === text,
        json.headers()['x-type'],
      ].join(' ')`);

      expect(answers).toBe('true true true application/json');
    },
  );
});
