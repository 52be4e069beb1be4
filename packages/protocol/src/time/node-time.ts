// Awake time in a Node process. It has no effect until called, since an engine carries it into browsers too.

import { AwakeClock, LOOK_EVERY_MS } from './awake-clock.ts';

/** A busy thread may get no more than this share of a core. With less, its time passes more slowly, but it passes. */
const LEAST_SHARE = 1 / 4;
/** A timer that is earlier than this has counted a sleep. */
const ROUNDING_MS = 50;
/** Node takes a longer delay for 1 ms. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The CLI and the daemon are two bundles, which `daemon run` loads into one process. */
const INSTALLED = Symbol.for('tabhold.awakeTime');

interface Timeout {
  /** Its delay, which `refresh` reads. */
  _idleTimeout: number;
  refresh(): Timeout;
  unref(): Timeout;
}
type Task = (this: Timeout, ...args: unknown[]) => void;
type SetTimeout = (task: Task, ms?: number, ...args: unknown[]) => Timeout;

/** `node:timers/promises` */
interface TimerPromises {
  setTimeout(ms?: number, value?: unknown, options?: object): Promise<unknown>;
}

const node = globalThis as unknown as {
  process: { cpuUsage(): { user: number; system: number } };
  performance: { now(): number };
  setTimeout: SetTimeout;
  setInterval: SetTimeout;
};

/** `worked` is for a thread that may block without using the processor, and has another to vouch for it. */
export function startAwakeClock(worked = workedByProcessor()): AwakeClock {
  const clock = new AwakeClock({ monotonic: node.performance.now.bind(node.performance), wall: Date.now, worked });
  node.setInterval(() => clock.look(), LOOK_EVERY_MS).unref();
  return clock;
}

function workedByProcessor({ process } = node): () => number {
  return () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000 / LEAST_SHARE;
  };
}

/**
 * Puts this thread's timeouts and `performance.now` on the clock, so that they stand still in sleep as they do on
 * Linux. That reaches Playwright's and a script's as well as ours. Only for a process that is our own.
 */
export function leaveOutSleep(clock: AwakeClock, promises?: TimerPromises): void {
  if (Reflect.has(node, INSTALLED)) return;
  Object.defineProperty(node, INSTALLED, {});
  node.performance.now = () => clock.now();
  node.setTimeout = awakeTimeouts(clock, node.setTimeout);
  AbortSignal.timeout = (ms) => {
    const controller = new AbortController();
    const reason = (): Error => new DOMException('The operation was aborted due to timeout', 'TimeoutError');
    node.setTimeout(() => controller.abort(reason()), ms).unref();
    return controller.signal;
  };
  if (!promises) return;
  const { setTimeout: wait } = promises;
  promises.setTimeout = async (ms = 1, value?, options?) => {
    const dueAt = clock.now() + (ms <= LONGEST_TIMER_MS ? ms : 1);
    await wait(ms, value, options);
    while (dueAt - clock.now() > ROUNDING_MS) await wait(dueAt - clock.now(), value, options);
    return value;
  };
}

/** Makes `setTimeout` leave out sleep. The timers are still Node's own, so that each way to clear or unref one still works. */
export function awakeTimeouts<Start extends object>(clock: AwakeClock, setTimeout: Start): Start {
  const start = setTimeout as SetTimeout;
  return new Proxy(setTimeout, {
    apply(_start, _this, [task, delay, ...args]: Parameters<SetTimeout>): Timeout {
      if (typeof task !== 'function') return start(task);
      const timer = start(() => {
        const leftMs = dueAt - clock.now();
        if (leftMs > ROUNDING_MS) restart(leftMs);
        else task.apply(timer, args);
      }, delay);
      const { _idleTimeout: ms, refresh } = timer;
      let dueAt = clock.now() + ms;
      const restart = (afterMs: number): Timeout => {
        // Node marks a cleared timer so, and then ignores a refresh.
        if (timer._idleTimeout < 0) return timer;
        dueAt = clock.now() + afterMs;
        timer._idleTimeout = Math.ceil(afterMs);
        return refresh.call(timer);
      };
      timer.refresh = () => restart(ms);
      return timer;
    },
  });
}
