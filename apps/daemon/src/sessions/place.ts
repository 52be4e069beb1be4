import type { BrokerHost } from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import type { SessionOptions } from '../store/records.ts';
import { contextParams } from './launch-options.ts';

/** Without `disposeOnDetach` the context outlives the link, and the daemon. */
export async function createContext(browser: Browser, broker: BrokerHost, options: SessionOptions): Promise<string> {
  const params = contextParams(options, browser.record.source);
  return (await browser.patiently(() => broker.call('Target.createBrowserContext', params))).browserContextId;
}
