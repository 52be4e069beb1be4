import type { Hole } from '../chain/steps.ts';

/** A read that runs behind a client's command, its *trigger*. In a hole, that is step 0 and the first read step 1. */
export interface Read {
  method: string;
  params: object;
  holes: Hole[];
}

/** What a command can bring for read-ahead. */
export type AheadOrder =
  | { reads: Read[] }
  /** It is a step behind an earlier trigger, and is to run only if the result of that step has not been sent. */
  | { claims: number; triggerId: number };
