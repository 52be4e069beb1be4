import { AwakeClock, LOOK_EVERY_MS } from './awake-clock.ts';

/** A busy thread may get no more than this share of a core. With less, its time passes more slowly, but it passes. */
const LEAST_SHARE = 1 / 4;

interface NodeGlobals {
  process: { cpuUsage(): { user: number; system: number } };
  performance: { now(): number };
  setInterval(task: () => void, ms: number): { unref(): void };
}
const node = globalThis as unknown as NodeGlobals;

/** This thread's awake clock. Only for programs that run in Node. */
export const awake = new AwakeClock({
  monotonic: node.performance.now.bind(node.performance),
  wall: Date.now,
  worked(): number {
    const { user, system } = node.process.cpuUsage();
    return (user + system) / 1000 / LEAST_SHARE;
  },
});

node.setInterval(() => awake.look(), LOOK_EVERY_MS).unref();
