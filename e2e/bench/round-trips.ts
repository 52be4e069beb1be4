import type { FaultyLink } from '../support/faulty-link.ts';
import { options, RTT_MS } from './options.ts';
import { extraRoundTrips, type Figure } from './row.ts';
import { type Contestant, interleave } from './timing.ts';

/** Only `run` crosses the delayed link. */
export interface Work extends Contestant {
  name: string;
  /** In round trips. */
  atMost?: number;
}

/** For each work, the time across the delayed link less the time across the undelayed one, in round trips. */
export async function roundTrips(links: FaultyLink | FaultyLink[], works: Work[], rounds = 3): Promise<Figure[]> {
  const delay = (delayMs: number) => {
    for (const link of [links].flat()) link.shape({ delayMs });
  };
  const figures: Figure[] = [];
  for (const work of works.filter(({ name }) => name.includes(options.only ?? ''))) {
    const at = (delayMs: number): Contestant => ({
      async prepare() {
        await work.prepare?.();
        delay(delayMs);
      },
      run: () => work.run(),
      async check() {
        delay(0);
        await work.check?.();
      },
    });
    await interleave({ near: at(0) }, { warmUp: 1, rounds: 0 });
    const ms = await interleave({ near: at(0), far: at(RTT_MS / 2) }, { rounds, warmUp: 0 });
    figures.push(extraRoundTrips(work.name, ms.far, ms.near, RTT_MS, work.atMost));
  }
  return figures;
}
