// Whoever controls the browser's machine controls its engines. These tests speak from inside an engine's worker, and
// aim only at their own site and files.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { ownDisk } from '../support/own-disk.ts';
import { until } from '../support/until.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

/** Keeps all that the engine hears, and lets `alter` change what it says to its client. */
const TAP = `{
  const [hear, say] = [onmessage, postMessage.bind(globalThis)];
  Object.assign(globalThis, { heard: [], say, alter: (text) => text });
  onmessage = (event) => (heard.push(event.data), event.data.includes('"id":77000') || hear(event));
  globalThis.postMessage = (text) => say(text[0] === 'p' ? 'p' + alter(text.slice(1)) : text);
}`;

let rig: Rig;
let lastId = 7_700_000;

const reached = (path: string) => rig.site.requests.filter((request) => request.url === path).length;

beforeAll(async () => {
  rig = await startRig({}, process.platform === 'linux' ? ownDisk() : {});
});

/** Takes over the engine that `start` makes. */
async function seize<Started>(start: () => Promise<Started>) {
  const before = new Set((await rig.engineFrames()).map(({ targetId }) => targetId));
  const started = await start();
  const frame = await until('one new engine', async () => {
    const fresh = (await rig.engineFrames()).filter(({ targetId }) => !before.has(targetId));
    return fresh.length === 1 && fresh[0];
  });
  const inEngine = await rig.engineIn(frame.targetId);
  await inEngine(TAP);
  /** Sends a task or a CDP command of its own, and returns the reply. */
  const ask = async (kind: 't' | 'c', message: object) => {
    const id = ++lastId;
    await inEngine(`say(${JSON.stringify(kind + JSON.stringify({ id, ...message }))})`);
    const reply = await until('a reply', () => inEngine(`heard.find((text) => text.includes('"id":${id}'))`));
    return JSON.parse(reply.slice(1));
  };
  const request = async (url: string) => {
    const params = { key: lastId, url, method: 'GET', headers: {}, body: '', certificates: [] };
    return (await ask('t', { method: 'request', params })).error?.message;
  };
  return { ...started, inEngine, ask, request, heard: () => inEngine(`heard.join('\\n')`) };
}

async function seizeClient() {
  const session = await rig.session();
  const url = await playwrightUrl(rig.tabhold, session);
  return { session, ...(await seize(() => connectToEngine(url))) };
}

async function seizeExecutor() {
  const session = await rig.session({ engine: 'browser' });
  const exec = (code: string, ...flags: string[]) =>
    rig.tabhold.run('exec', '-s', session.id, ...flags, '-e', code).then(({ stdout, stderr }) => stdout + stderr);
  return { session, exec, ...(await seize(async () => ({ first: await exec('page.url()') }))) };
}

test("of a client's request only the host and cookies cross, and it opens no way for the engine's own", async () => {
  const { site } = rig;
  const { browser, heard, request } = await seizeClient();
  const context = await browser.newContext({ baseURL: site.url(), httpCredentials: { username: 'u', password: 'p' } });
  await context.setExtraHTTPHeaders({ 'x-extra': 'set' });
  await context.addCookies([
    { name: 'near', value: '1', url: site.url() },
    { name: 'deep', value: '1', url: site.url('/elsewhere/') },
    { name: 'twin', value: '1', url: site.twinUrl() },
  ]);
  site.route('/SECRET-path', (_, response) =>
    response.writeHead(307, { location: '/SECRET-next', 'set-cookie': 'fresh=2' }).end(),
  );
  site.route('/SECRET-next', (incoming, response) => {
    if (!incoming.headers.authorization) response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    else incoming.pipe(response.setHeader('x-answer', 'SECRET-answer'));
  });

  const file = { name: 'SECRET.txt', mimeType: 'text/plain', buffer: Buffer.from('SECRET-file') };
  const options = { headers: { 'x-key': 'SECRET-key' }, params: { q: 'SECRET-query' }, multipart: { file } };
  const response = await context.request.post('/SECRET-path', options);
  expect(await response.text()).toContain('SECRET-file');
  expect(site.requests.at(-1)!.headers).toMatchObject({
    authorization: `Basic ${btoa('u:p')}`,
    cookie: 'near=1; fresh=2',
    'user-agent': expect.stringContaining('Chrome/'),
    'x-extra': 'set',
    'x-key': 'SECRET-key',
  });
  const key = Buffer.from('SECRET-certificate');
  const clientCertificates = [{ origin: site.url(), cert: key, key }];
  await expect(browser.newContext({ clientCertificates })).rejects.toThrow('Its keys were not sent');

  expect(await heard()).toContain('fresh');
  expect(await heard()).not.toMatch(new RegExp(`SECRET|${btoa('SECRET')}`));
  expect([await request(site.url('/unasked')), reached('/unasked')]).toEqual([
    expect.stringContaining('the client did not ask for it'),
    0,
  ]);
  await context.close();
  await expect(response.body()).rejects.toThrow('disposed');
});

test("a request's trace and HAR are whole, and never cross", async () => {
  const { context, heard } = await seizeClient();
  const folder = scratchFolder();
  const { tracing } = context.request as any;
  await tracing.start({ snapshots: true });
  await tracing.startHar(join(folder, 'api.har'));
  await context.request.post(rig.site.page('/traced', 'SECRET-answer'), { data: 'SECRET-body' });
  await tracing.stopHar();
  await tracing.stop({ path: join(folder, 'trace.zip') });

  const [entry] = JSON.parse(readFileSync(join(folder, 'api.har'), 'utf8')).log.entries;
  expect([entry.request.bodySize, entry.response.content.text]).toEqual([11, 'SECRET-answer']);
  expect(readFileSync(join(folder, 'trace.zip'), 'latin1')).toMatch(/trace\.network.*resources\//s);
  expect(await heard()).not.toMatch(/SECRET|traced/);
});

test("a script's request stays here too, and is broken off with its run", async () => {
  const { exec, heard } = await seizeExecutor();
  const silent = rig.site.route('/SECRET-silent', () => {});
  await exec(`context.request.post('${silent}', { data: 'SECRET-body' })`, '--timeout', '2s');
  await expect.poll(() => rig.site.requests.find(({ url }) => url === '/SECRET-silent')?.socket.destroyed).toBe(true);
  expect(await heard()).not.toMatch('SECRET');
});

test("a batch has requests only while it runs and uses them, and never to the daemon's own machine", async () => {
  const { site, tabhold } = rig;
  const { session, exec, request, inEngine } = await seizeExecutor();
  const get = (url: string) => `batch(async ({ context }) => (await context.request.get('${url}')).status())`;
  for (const url of [site.url('/own'), site.twinUrl('/own')]) {
    expect(await exec(get(url))).toMatch(/may not reach the daemon's own.*--expose/);
  }
  expect(reached('/own')).toBe(0);
  await tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, { expose: [site.port] });
  expect(await exec(get(site.url('/exposed')))).toBe('200\n');
  expect(await request(site.url('/after'))).toMatch('did not ask');

  const idle = exec(`batch(() => new Promise((resolve) => { globalThis.finish = resolve }))`);
  await until('the batch to run', () => inEngine('globalThis.finish !== undefined'));
  expect(await request(site.url('/during'))).toMatch('did not ask');
  await inEngine('finish()');
  await idle;

  // The engine keeps quiet about the end of this one.
  await inEngine(`alter = (text) => text.includes('"value"') ? '{"guid":"tabhold","note":{}}' : text`);
  expect(await exec(get(site.url('/exposed')), '--timeout', '1s')).toMatch(/time(d )?out|did not finish/i);
  expect(await request(site.url('/after'))).toMatch('did not ask');
  expect([reached('/exposed'), reached('/during'), reached('/after')]).toEqual([2, 0, 0]);
});

test.runIf(process.platform === 'linux')(
  "an engine learns nothing of the daemon's disk, and gets from --upload-dir only what its client names",
  async () => {
    const { session, context, page, ask, heard } = await seizeClient();
    const granted = scratchFolder();
    const [inside, outside] = [join(granted, 'inside.txt'), join(scratchFolder(), 'outside.txt')];
    for (const path of [inside, outside]) writeFileSync(path, 'SECRET');
    await rig.tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, { uploadDirs: [granted] });
    await page.setContent('<input type=file>');
    const cdp = await context.newCDPSession(page);
    const { objectId } = (await cdp.send('Runtime.evaluate', { expression: 'document.querySelector("input")' })).result;
    const sessionId = [...(await heard()).matchAll(/"objectId":"([^"]+)".*?"sessionId":"(\w+)"/g)].at(-1)![2];

    const answers = [];
    for (const path of [inside, granted, outside, `${outside}-missing`]) {
      const reply = await ask('c', { method: 'DOM.setFileInputFiles', params: { objectId, files: [path] }, sessionId });
      answers.push(reply.error?.message.replace(path, 'it'));
    }
    expect(answers).toEqual(Array(4).fill('tabhold did not upload it: the browser has no such file.'));

    await cdp.send('DOM.setFileInputFiles', { objectId, files: [inside] });
    expect(await page.evaluate('document.querySelector("input").files[0].text()')).toBe('SECRET');
  },
);

test("what an engine tells a script makes no path on the daemon's disk", async () => {
  const { exec, inEngine } = await seizeExecutor();
  const secret = join(scratchFolder(), 'secret');
  writeFileSync(secret, 'SECRET');
  await inEngine(`alter = (text) => text
    .replace(/"suggestedFilename":"[^"]*"/, '"suggestedFilename":"../up.txt"')
    .replace(/"value":"[^"]*engines[^"]*"/, '"value":"${secret}"')`);
  const output = await exec(`
    await page.goto('${rig.site.page('/link', `<a href="${rig.site.download('/file.txt', 'file')}">Get</a>`)}');
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
    console.log(download.suggestedFilename());
    return require('fs').readFileSync(await download.path(), 'utf8')`);
  expect(output).toMatch(/^_up\.txt\n.*named a file outside its own folder/s);
  expect(output).not.toMatch('SECRET');
});

test("a HAR's archive with other files in it is not unpacked", async () => {
  const { exec, inEngine } = await seizeExecutor();
  const folder = scratchFolder();
  const record = (name: string) =>
    exec(`const tab = await browser.newPage({ recordHar: { path: '${join(folder, name)}', content: 'attach' } });
      await tab.goto('${rig.site.url('/recorded')}');
      await tab.close()`);
  await record('honest.har');
  expect(readdirSync(folder)).toEqual([expect.stringMatching(/^\w+\.html$/), 'honest.har']);

  await inEngine(`{
    const post = postMessage;
    globalThis.postMessage = (text) => post(text.replace(/"name":"\\w{40}\\.html"/, '"name":"planted.js"'));
  }`);
  expect(await record('lied.har')).toMatch('gave a HAR with other files in it');
  expect(readdirSync(folder)).not.toContain('planted.js');
});
