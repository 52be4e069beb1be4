import { setTimeout as sleep } from 'node:timers/promises';
import { connectCdp } from '../support/cdp.ts';
import type { Site } from '../support/site.ts';

let accounts = 0;

/**
 * An account whose token changes with each write, as refresh tokens do. An old token signs the user out for good. Its
 * page writes by itself, also as it is closed.
 */
export function openAccount(site: Site, { answerMs = 0 } = {}) {
  const path = `/bank${++accounts}`;
  const account = { url: site.url(`${path}/`), writes: 0, requests: 0, signedOut: false, isIdle: false, cookie };
  function cookie() {
    return { name: 'token', value: String(account.writes), domain: '127.0.0.1', path };
  }
  site.route(`${path}/write`, async ({ headers }, response) => {
    account.requests++;
    account.signedOut ||= headers.cookie !== `token=${account.writes}`;
    if (account.signedOut) return response.writeHead(401).end();
    const token = ++account.writes;
    await sleep(answerMs);
    response.writeHead(200, { 'set-cookie': `token=${token}; Path=${path}` }).end();
  });
  const page = `<script>
      (async () => {
        for (;;) await fetch('write', { method: 'POST' }).catch(() => {}), await new Promise((go) => setTimeout(go, 30));
      })();
      addEventListener('pagehide', () => navigator.sendBeacon('write'));
    </script>`;
  site.route(`${path}/`, (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' })
      .end(account.isIdle ? '' : page),
  );
  return account;
}

/** A client that writes to the page's storage until it is stopped, and connects again whenever it is closed. */
export function keepWriting(cdpUrl: string, pageUrl: string) {
  const acknowledged: string[] = [];
  let isStopped = false;
  let attempts = 0;
  const write = async () => {
    const client = await connectCdp(cdpUrl);
    try {
      const page = (await client.pages()).find(({ url }) => url === pageUrl)!;
      const sessionId = await client.attach(page.targetId);
      while (!isStopped) {
        const key = `w${++attempts}`;
        const expression = `localStorage.${key} = sessionStorage.${key} = 'yes'`;
        const { result } = await client.send('Runtime.evaluate', { expression }, sessionId);
        if (result.value === 'yes') acknowledged.push(key);
        await sleep(40);
      }
    } finally {
      client.socket.terminate();
    }
  };
  const done = (async () => {
    while (!isStopped) await write().catch(() => sleep(50));
  })();
  return {
    acknowledged,
    /** An expression for the acknowledged writes that a page lacks. */
    missing: () => `${JSON.stringify(acknowledged)}.filter((key) => !localStorage[key] || !sessionStorage[key])`,
    stop() {
      isStopped = true;
      return done;
    },
  };
}
