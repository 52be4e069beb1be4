import { startAwakeClock } from './node-time.ts';

/** This thread's awake clock. Only for programs that run in Node. */
export const awake = startAwakeClock();
