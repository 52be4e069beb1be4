import { times } from './options.ts';

export interface Contestant {
  /** Not timed. */
  prepare?(): Promise<unknown>;
  /** Either this or `check` must throw unless the work was really done. */
  run(): Promise<unknown>;
  /** Not timed. */
  check?(): Promise<unknown>;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Each contestant's median time. They take turns, of `batch` runs each, in an order that rotates, so that whatever else
 * the machine does falls on all alike. The first `warmUp` rounds are not counted.
 */
export async function interleave(
  contestants: Record<string, Contestant>,
  { rounds, batch = 1, warmUp = 1 }: { rounds: number; batch?: number; warmUp?: number },
): Promise<Record<string, number>> {
  const entries = Object.entries(contestants).map(([name, contestant]) => ({ name, contestant, samples: [] }));
  for (let round = -warmUp; round < times(rounds); round++) {
    for (const { contestant, samples } of entries) {
      for (let run = 0; run < batch; run++) {
        await contestant.prepare?.();
        const ms = await timed(() => contestant.run());
        await contestant.check?.();
        if (round >= 0) samples.push(ms);
      }
    }
    entries.push(entries.shift());
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)]));
}
