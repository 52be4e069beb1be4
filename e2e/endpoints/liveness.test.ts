import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { attach, browserOf, clientOf, expectWorking, startDaemon } from './attaching.ts';

const DEAD_AFTER_MS = 800;
/** Noise of this length crosses the slow link in about four times `deadAfter`, compressed. */
const NOISE_CHARACTERS = 400_000;
const SLOW = { bytesPerSecond: 100_000 };

let chromium: Chromium;
let tabhold: Tabhold;

beforeAll(async () => {
  [chromium, tabhold] = await Promise.all([
    startChromium(),
    startDaemon({ pingAfter: '100ms', deadAfter: `${DEAD_AFTER_MS}ms` }),
  ]);
});

async function linked() {
  const link = await startLink(chromium);
  // These are about the socket alone. A keeper would add its own bytes, and a second path.
  const session = await attach(tabhold, link.url, { link: 'direct' });
  const drops = async () => (await browserOf(tabhold, session)).link.drops;
  return { link, session, drops, evaluate: await clientOf(session) };
}

test.runIf(SOAK)('an upload and a reply that each take many times the dead limit keep the link', async () => {
  const { link, drops, evaluate } = await linked();
  const noise = randomBytes(NOISE_CHARACTERS * 0.75).toString('base64');
  link.shape(SLOW);
  expect(await evaluate(`'é€😀${noise}'`)).toBe(`é€😀${noise}`);
  expect(Math.min(link.counts.up, link.counts.down)).toBeGreaterThan(3 * SLOW.bytesPerSecond * (DEAD_AFTER_MS / 1000));
  expect(await drops()).toBe(0);
});

test('text crosses compressed both ways, and status counts the bytes on the wire', async () => {
  const { link, session, evaluate } = await linked();
  const text = 'a line of a snapshot '.repeat(50_000);
  expect(await evaluate(`'${text}'`)).toBe(text);
  expect(Math.max(link.counts.up, link.counts.down)).toBeLessThan(text.length / 10);
  const { bytesIn, bytesOut, rttMs } = (await browserOf(tabhold, session)).link;
  for (const bytes of [bytesIn, bytesOut]) expect(bytes).toSatisfy((count) => count > 1000 && count < text.length / 10);
  expect(rttMs).toBeTypeOf('number');
});

test('a half-open link is declared dead, with its evidence, and replaced', async () => {
  const { link, session } = await linked();
  link.abandon();
  expect(await tabhold.event('link.closed', { browserId: session.browserId })).toMatchObject({
    initiator: 'network',
    sent: null,
    received: null,
    cause: expect.stringMatching(/no byte from the browser for .* \(deadAfter is 800ms\)/),
  });
  await expectWorking(session);
});

test('a pause of the daemon with a ping unanswered leads to a probe, not a verdict', async () => {
  const { link, session, drops, evaluate } = await linked();
  const pid = await tabhold.pid();
  defer(() => process.kill(pid, 'SIGCONT'));

  link.blackhole('down');
  await expect.poll(async () => (await browserOf(tabhold, session)).link.lastByteAgoMs).toBeGreaterThan(200);
  process.kill(pid, 'SIGSTOP');
  await sleep(2 * DEAD_AFTER_MS);
  // The pong is let through only once the daemon is awake and has asked again.
  const sentBefore = link.counts.up;
  process.kill(pid, 'SIGCONT');
  await expect.poll(() => link.counts.up).toBeGreaterThan(sentBefore);
  await link.restore();

  expect(await evaluate('6 * 7')).toBe(42);
  expect(await drops()).toBe(0);
});
