import type {
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerArgs,
  PlaywrightWorkerOptions,
  TestType,
} from '@playwright/test';
import type { Session, SessionOptions } from '../packages/client/src/library/types.js';

export * from '@playwright/test';

export interface TabholdWorkerOptions {
  /**
   * How each worker's session is made. `attach` is `TABHOLD_ATTACH` by default. `expose` adds to the ports of `baseURL`
   * and `webServer`, and an empty list exposes none.
   */
  tabholdOptions: SessionOptions;
}

/** Playwright's `test`, on a session for each worker, with deadlines that outages do not use up. */
export const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions & TabholdWorkerOptions & { tabhold: Session }
>;
export default test;
