import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { repoPath } from '../support/repo.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

let tabhold: Tabhold;
let session;
let facadePath: string;
let bearer: Record<string, string>;

beforeAll(async () => {
  const chromium = await startChromium();
  tabhold = await createTabhold({ logLevel: 'debug', logSize: '8KB' });
  session = await tabhold.newSession('--attach', chromium.url);
  facadePath = new URL(session.cdpUrl).pathname;
  bearer = { authorization: `Bearer ${tabhold.token}` };
});

/** Unlike `fetch`, sends the path and the `Host` as they are given. */
function ask(path: string, headers = {}, method = 'GET', body = ''): Promise<{ status: number; error?: any }> {
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port: tabhold.port, path, method, headers, agent: false }, async (response) => {
      const answer = await text(response);
      resolve({ status: response.statusCode!, error: response.statusCode! < 400 ? null : JSON.parse(answer).error });
    })
      .on('upgrade', (_, socket) => {
        socket.destroy();
        resolve({ status: 101 });
      })
      .on('error', reject)
      .end(body);
  });
}

async function describedRoutes() {
  const { paths } = await tabhold.api('GET', '/v1/openapi.json');
  return Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation })),
  );
}

test('nothing in the state folder can be read by another user', () => {
  const names = ['.', 'logs', 'logs/daemon.log', ...readdirSync(tabhold.home)];
  expect(names).toEqual(expect.arrayContaining(['token', 'tabhold.db', 'tabhold.db-wal']));
  expect(names.filter((name) => statSync(join(tabhold.home, name)).mode & 0o077)).toEqual([]);
});

test('every described route refuses a missing or wrong token', async () => {
  const routes = await describedRoutes();
  expect(routes.length).toBeGreaterThan(15);
  for (const { method, path } of routes) {
    for (const headers of [{}, { authorization: `Bearer ${tabhold.token}x` }]) {
      const answer = await ask(path.replace(/{\w+}/g, session.id), headers, method);
      expect(answer, `${method} ${path}`).toMatchObject({ status: 401, error: { code: 'unauthorized' } });
    }
  }
});

test.each(['/%761/status', '/v1/status/', '//v1/status', '/cdp/../v1/status', 'http://127.0.0.1/v1/status'])(
  'the spelling %s does not get round the token',
  async (path) => {
    expect((await ask(path)).status).toBeGreaterThanOrEqual(401);
  },
);

test('a foreign Host or Origin is refused everywhere, even with the right secret', async () => {
  const doors: [string, object, number][] = [
    ['/v1/status', bearer, 200],
    ['/metrics', bearer, 200],
    ['/ui/', {}, 200],
    [`${facadePath}/json/version`, {}, 200],
    [facadePath, UPGRADE, 101],
  ];
  const foreign = [
    { host: `evil.test:${tabhold.port}` },
    { host: '127.0.0.1.evil.test' },
    { host: 'evil.test@localhost' },
    { origin: 'https://evil.test' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ];
  for (const [path, headers, status] of doors) {
    for (const own of [{}, { host: 'LOCALHOST:1234' }, { host: '[::1]' }, { origin: tabhold.url }]) {
      expect((await ask(path, { ...headers, ...own })).status, JSON.stringify([path, own])).toBe(status);
    }
    for (const other of foreign) {
      expect((await ask(path, { ...headers, ...other })).status, JSON.stringify([path, other])).toBe(403);
    }
  }
});

test('a caller of another API version is told so before anything runs, but may still find the daemon', async () => {
  const newer = { ...bearer, 'tabhold-api': '99' };
  expect((await ask(`/v1/sessions/${session.id}`, newer, 'DELETE')).error).toMatchObject({
    code: 'version_mismatch',
    fix: expect.stringContaining('daemon restart'),
  });
  expect((await ask('/v1/daemon', newer)).status).toBe(200);
  expect(await tabhold.api('GET', '/v1/sessions')).toMatchObject([{ id: session.id }]);
});

test.each([
  ['POST', '/v1/sessions', '{"attach":', 400, 'usage', /not valid JSON/],
  ['POST', '/v1/sessions', '{"isolated":"yes"}', 400, 'usage', /isolated: .*expected boolean/],
  ['POST', '/v1/sessions', '{"atach":"9222"}', 400, 'usage', /"atach"/],
  ['POST', '/v1/sessions', 'null', 400, 'usage', /expected object/],
  ['GET', '/v1/logs?limit=many', '', 400, 'usage', /limit/],
  ['GET', '/v1/sessions/%zz', '', 400, 'usage', /percent-encoded/],
  ['GET', '/v1/nothing', '', 404, 'unsupported', /no such GET route/],
])('%s %s %s is refused with its cause', async (method, path, body, status, code, words) => {
  expect(await ask(path, bearer, method, body)).toMatchObject({
    status,
    error: { code, message: expect.stringMatching(words) },
  });
});

test.each([
  ['/v1/sessions/prune', 17],
  ['/v1/sessions', 129],
])('a body that is too large for %s is refused before it is read', async (path, mebibytes) => {
  const answer = await ask(path, { ...bearer, 'content-length': mebibytes * 2 ** 20 }, 'POST');
  expect(answer).toMatchObject({ status: 413, error: { code: 'too_large' } });
});

test('the OpenAPI description comes from the schemas, and the manual lists each of its routes', async () => {
  const routes = await describedRoutes();
  const create = routes.find(({ method, path }) => method === 'POST' && path === '/v1/sessions')!.operation;
  expect(create.requestBody.content['application/json'].schema.properties.link.enum).toContain('keeper');
  expect(JSON.stringify(create.responses)).toContain('cdpUrl');
  const logs = routes.find(({ path }) => path === '/v1/logs')!.operation;
  expect(logs.responses[200].content['application/x-ndjson'].schema.required).toContain('msg');
  const schemasOf = ({ responses }) => Object.values<any>(responses[200].content ?? {}).filter(({ schema }) => schema);
  const lacking = routes.filter(
    ({ operation }) => !(operation.summary && operation.operationId && schemasOf(operation)[0]),
  );
  expect(lacking.map(({ path }) => path)).toEqual([]);
  expect(new Set(routes.map(({ operation }) => operation.operationId)).size).toBe(routes.length);
  expect(schemasOf(routes.find(({ operation }) => operation.operationId === 'startRun')!.operation)).toHaveLength(2);

  const manual = readFileSync(repoPath('docs/api.md'), 'utf8');
  const listed = [...manual.slice(manual.indexOf('## Routes')).matchAll(/`([A-Z]+ \/[^`]+)`/g)].map(
    ([, route]) => route,
  );
  expect(listed.sort()).toEqual(routes.map(({ method, path }) => `${method} ${path}`).sort());
});

test('the metrics follow a client as it comes and goes', async () => {
  const scrape = async () => (await tabhold.fetch('GET', '/metrics')).text();
  const sample = async (name: string) => {
    const line = (await scrape()).split('\n').find((line) => line.startsWith(`${name} `));
    return Number(line?.split(' ').at(-1));
  };
  const received = `tabhold_link_received_bytes_total{browser="${session.browserId}"}`;
  const closes = 'tabhold_bridge_closes_total{initiator="client",code="1000"}';
  await expect.poll(() => sample('tabhold_clients')).toBe(0);
  const before = await sample(received);

  const socket = await connectCdp(session.cdpUrl);
  await socket.send('SystemInfo.getProcessInfo');
  expect(await sample('tabhold_clients')).toBe(1);
  expect(await sample('tabhold_sessions{state="ready"}')).toBe(1);
  expect(await sample(received)).toBeGreaterThan(before);
  expect(await sample('process_resident_memory_bytes')).toBeGreaterThan(0);

  socket.close();
  await expect.poll(() => sample(closes)).toBe(1);
  expect(await sample('tabhold_clients')).toBe(0);
});

test('the log rotates, is followed across rotations, and never shows a secret', async () => {
  const following = await tabhold.fetch('GET', '/v1/logs?follow=true&limit=0');
  for (let count = 0; count < 400; count++) await ask('/v1/daemon', bearer);
  const { browser } = await connectPlaywright(session.cdpUrl.replace('ws:', 'http:'));
  await browser.close();
  await ask(`${facadePath}/unknown`);
  await ask(`${facadePath}/%zz`);
  await tabhold.api('POST', '/v1/daemon/stop');

  const followed = await following.text();
  expect(followed.match(/"route":"\/v1\/daemon"/g)).toHaveLength(400);
  expect(followed).toContain('"route":"/cdp/');
  expect(followed).not.toContain(facadePath);
  expect(followed).not.toContain(tabhold.token);
  expect(readdirSync(join(tabhold.home, 'logs'))).toHaveLength(5);
  expect(tabhold.log()).toContain('daemon stopped');
  expect(tabhold.log().length).toBeLessThan(10_000);
});
