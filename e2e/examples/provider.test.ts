// The recipes against a stand-in for each provider's API, which answers as that provider documents.

import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { serve } from '../endpoints/servers.ts';
import { type Environment, Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';

const KEY = 'k&y %PATH% $HOME';
const WS = 'wss://browser.test/?t=1';
const RECIPES = [
  ['browserbase', { id: 'b1', connectUrl: WS }, WS, 'POST /api.browserbase.com/v1/sessions/b1'],
  [
    'browserless',
    { stop: `https://b.test/b1?token=${encodeURIComponent(KEY)}`, connect: WS },
    WS,
    /^DELETE \/b.test\/b1.*&force=true$/,
  ],
  ['cloudflare', { sessionId: 'b1', webSocketDebuggerUrl: WS }, WS, /^DELETE .*\/accounts\/a1\/.*\/browser\/b1$/],
  [
    'hyperbrowser',
    { id: 'b1', wsEndpoint: WS },
    `${WS}&keepAlive=true`,
    'PUT /api.hyperbrowser.ai/api/session/b1/stop',
  ],
  ['kernel', { session_id: 'b1', cdp_ws_url: WS }, WS, 'DELETE /api.onkernel.com/browsers/b1'],
  [
    'steel',
    { id: 'b1' },
    'wss://connect.steel.dev?apiKey=k%26y+%25PATH%25+%24HOME&sessionId=b1',
    'POST /api.steel.dev/v1/sessions/b1/release',
  ],
] as const;

let port: number;
let answer: { status: number; body?: object };
let asked: { line: string; hasKey: boolean }[];

beforeAll(async () => {
  const server = createServer(async (request, response) => {
    const { method, url = '', headers } = request;
    const isUnmarked = (await text(request)) !== '' && headers['content-type'] !== 'application/json';
    asked.push({
      line: `${method} ${url}`,
      hasKey: [decodeURIComponent(url), ...Object.values(headers)].join().includes(KEY),
    });
    response.writeHead(isUnmarked ? 415 : answer.status).end(JSON.stringify(answer.body));
  });
  port = await serve(server);
});

beforeEach(() => {
  asked = [];
});

function run(args: string[], input = '', env: Environment = {}) {
  const toStandIn = `const real = fetch; globalThis.fetch = (url, init) => real(url.replace('https:/', 'http://127.0.0.1:${port}'), init)`;
  const node = [process.execPath, '--import', `data:text/javascript,${encodeURIComponent(toStandIn)}`];
  const options = { input, env: { KEY, CLOUDFLARE_ACCOUNT_ID: 'a1', ...env } };
  return new Program([...node, repoPath('examples/provider.mjs'), ...args], options).done;
}

test.each(RECIPES)('the recipe for %s stops the browser that it started', async (name, body, url, stop) => {
  answer = { status: 201, body };
  const { stdout } = await run(['start', name]);
  expect(JSON.parse(stdout).url).toBe(url);

  answer = { status: 204 };
  expect(await run(['stop', name], stdout)).toMatchObject({ code: 0, stderr: '' });
  expect(asked).toEqual([
    { line: expect.stringMatching(/^POST /), hasKey: true },
    { line: expect.stringMatching(stop), hasKey: true },
  ]);
});

test('a browser that has ended counts as stopped, and any other refusal is a failure with its cause', async () => {
  answer = { status: 404 };
  expect((await run(['stop', 'kernel'], '{"id":"b1"}')).code).toBe(0);
  answer = { status: 401, body: { error: 'bad key' } };
  const refused = { code: 1, stdout: '', stderr: 'kernel answered 401: {"error":"bad key"}\n' };
  expect(await Promise.all([run(['start', 'kernel']), run(['stop', 'kernel'], '{"id":"b1"}')])).toMatchObject([
    refused,
    refused,
  ]);
});

test('a missing key or an unknown provider is named before anything is asked', async () => {
  expect((await run(['start', 'kernel'], '', { KEY: undefined })).stderr).toContain('variable KEY');
  expect((await run(['start', 'nobody'])).stderr).toContain('browserbase|browserless');
  expect(asked).toEqual([]);
});
