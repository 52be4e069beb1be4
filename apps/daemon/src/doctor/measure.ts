import { randomBytes } from 'node:crypto';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import pTimeout from 'p-timeout';
import type { Traffic, Wire } from '../dial/route.ts';

/** A probe does not wait long for the answer to the one before it, so on a slow link they cross together. */
const PROBES = { count: 9, apartMs: 30 };
/** A transfer grows until it takes long enough to time, so a slow link is not kept busy for minutes. */
const TRANSFER = { firstBytes: 16 * 1024, mostBytes: 1024 * 1024, enoughMs: 300 };

export interface RoundTrip {
  medianMs: number;
  /** The mean difference between one round trip and the next. */
  jitterMs: number;
}

/** Bytes on the wire per second. */
export interface Throughput {
  up: number;
  down: number;
}

export async function measureRoundTrip(wire: Pick<Wire, 'call'>): Promise<RoundTrip> {
  const probes: Promise<number>[] = [];
  while (probes.length < PROBES.count) {
    probes.push(timed(() => wire.call('Browser.getVersion')));
    await pTimeout(Promise.all(probes), { milliseconds: PROBES.apartMs, message: false });
  }
  const samples = await Promise.all(probes);
  const steps = samples.slice(1).map((ms, index) => Math.abs(ms - (samples[index] as number)));
  return {
    medianMs: samples.toSorted((a, b) => a - b)[samples.length >> 1] as number,
    jitterMs: steps.reduce((sum, ms) => sum + ms) / steps.length,
  };
}

/** Sends random data, which does not compress, to and from a hidden target. Chromium closes that if the wire ends. */
export async function measureThroughput(wire: Wire, traffic: () => Traffic, rttMs: number): Promise<Throughput> {
  const target = { url: `${INTERNAL_URL}-doctor`, hidden: true, background: true };
  const { targetId } = await wire.call<{ targetId: string }>('Target.createTarget', target);
  try {
    const { sessionId } = await wire.call<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true });
    const evaluate = (expression: string): Promise<unknown> => wire.call('Runtime.evaluate', { expression }, sessionId);
    const rate = async (counter: 'bytesIn' | 'bytesOut', script: (bytes: number) => string): Promise<number> => {
      for (let bytes = TRANSFER.firstBytes; ; bytes *= 4) {
        const expression = script(bytes);
        const before = traffic()[counter];
        const ms = Math.max(1, (await timed(() => evaluate(expression))) - rttMs);
        if (ms >= Math.max(TRANSFER.enoughMs, 2 * rttMs) || bytes >= TRANSFER.mostBytes) {
          return ((traffic()[counter] - before) / ms) * 1000;
        }
      }
    };
    // Made beforehand, so that neither this nor the renderer's start is timed. Longer than deflate's 32 KiB memory.
    await evaluate(`
      const block = () => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(3072))));
      const noise = Array.from({ length: ${(2 * TRANSFER.mostBytes) / 4096} }, block).join('');`);
    return {
      down: await rate('bytesIn', (bytes) => `noise.slice(${bytes}, ${2 * bytes})`),
      up: await rate('bytesOut', (bytes) => `// ${randomBytes(bytes * 0.75).toString('base64')}`),
    };
  } finally {
    await wire.call('Target.closeTarget', { targetId }).catch(() => {});
  }
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
