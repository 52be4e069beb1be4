// Starts and stops a browser at a hosted provider. It needs only Node, so the same line works in sh, cmd and PowerShell.
// Copy it into your project, and put your API key into the variable KEY:
//
//   tabhold session new --attach-command "node provider.mjs start kernel" --release-command "node provider.mjs stop kernel"
//
// Each recipe follows its provider's documentation. None has been run against the real service.

import { json } from 'node:stream/consumers';

const { KEY, CLOUDFLARE_ACCOUNT_ID } = process.env;
const bearer = { authorization: `Bearer ${KEY}` };

// `start` returns the browser's `url`, any `headers` for it, and whatever `stop` needs.
const providers = {
  // keepAlive needs a paid plan.
  browserbase: {
    api: 'https://api.browserbase.com/v1/sessions',
    headers: { 'x-bb-api-key': KEY },
    async start() {
      const { id, connectUrl } = await call('POST', this.api, { keepAlive: true, timeout: 3600 });
      return { id, url: connectUrl };
    },
    stop({ id }) {
      return call('POST', `${this.api}/${id}`, { status: 'REQUEST_RELEASE' });
    },
  },
  browserless: {
    api: `https://production-sfo.browserless.io/session?token=${encodeURIComponent(KEY)}`,
    async start() {
      const { stop, connect } = await call('POST', this.api, { ttl: 3_600_000, processKeepAlive: 300_000 });
      return { stop, url: connect };
    },
    stop({ stop }) {
      return call('DELETE', `${stop}&force=true`);
    },
  },
  cloudflare: {
    api: `https://api.cloudflare.com/client/v4/accounts/${CLOUDFLARE_ACCOUNT_ID}/browser-rendering/devtools/browser`,
    headers: bearer,
    async start() {
      if (!CLOUDFLARE_ACCOUNT_ID) throw new Error("Put your account's id into the variable CLOUDFLARE_ACCOUNT_ID.");
      const { sessionId, webSocketDebuggerUrl } = await call('POST', `${this.api}?keep_alive=600000`);
      return { id: sessionId, url: webSocketDebuggerUrl, headers: bearer };
    },
    stop({ id }) {
      return call('DELETE', `${this.api}/${id}`);
    },
  },
  hyperbrowser: {
    api: 'https://api.hyperbrowser.ai/api/session',
    headers: { 'x-api-key': KEY },
    async start() {
      const { id, wsEndpoint } = await call('POST', this.api, { timeoutMinutes: 60 });
      return { id, url: `${wsEndpoint}&keepAlive=true` };
    },
    stop({ id }) {
      return call('PUT', `${this.api}/${id}/stop`);
    },
  },
  kernel: {
    api: 'https://api.onkernel.com/browsers',
    headers: bearer,
    async start() {
      const browser = await call('POST', this.api, { timeout_seconds: 600 });
      return { id: browser.session_id, url: browser.cdp_ws_url };
    },
    stop({ id }) {
      return call('DELETE', `${this.api}/${id}`);
    },
  },
  // The browser stays until this timeout.
  steel: {
    api: 'https://api.steel.dev/v1/sessions',
    headers: { 'steel-api-key': KEY },
    async start() {
      const { id } = await call('POST', this.api, { timeout: 900_000 });
      return { id, url: `wss://connect.steel.dev?${new URLSearchParams({ apiKey: KEY, sessionId: id })}` };
    },
    stop({ id }) {
      return call('POST', `${this.api}/${id}/release`);
    },
  },
};

const [action, name] = process.argv.slice(2);

async function call(method, url, body) {
  const headers = { ...providers[name].headers, ...(body && { 'content-type': 'application/json' }) };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  // tabhold repeats a release until it succeeds, so a browser that has already ended counts as stopped.
  const hasEnded = action === 'stop' && [404, 410].includes(response.status);
  if (!response.ok && !hasEnded) throw new Error(`${name} answered ${response.status}: ${text.slice(0, 500)}`);
  return action === 'start' ? JSON.parse(text) : undefined;
}

try {
  if (!['start', 'stop'].includes(action) || !Object.hasOwn(providers, name))
    throw new Error(`Usage: node provider.mjs start|stop ${Object.keys(providers).join('|')}`);
  if (!KEY) throw new Error('Put your API key into the variable KEY.');
  if (action === 'start') console.log(JSON.stringify(await providers[name].start()));
  else await providers[name].stop(await json(process.stdin));
} catch ({ message, cause }) {
  console.error(cause ? `${message}: ${cause.message}` : message);
  process.exitCode = 1;
}
