import type { Core } from './internals.ts';

export interface CertificateProxy {
  url: string;
  close(): Promise<void>;
}

interface StandInContext {
  _clientCertificatesProxy?: { proxySettings(): { server: string }; close(): Promise<void> };
  setStorageState(): Promise<void>;
}

type NewContext = (progress: unknown, options: object) => Promise<Required<StandInContext>>;

/**
 * Starts the proxy by which Playwright gives pages client certificates. Its class is not exported, so a browser that makes
 * no context is asked for one. `options` are those of `newContext`, as the server half takes them.
 */
export async function startCertificateProxy({ server }: Core, options: object): Promise<CertificateProxy> {
  const { newContext } = (server as unknown as { Browser: { prototype: { newContext: NewContext } } }).Browser
    .prototype;
  const context: StandInContext = { setStorageState: async () => {} };
  const browser = { options: {}, doCreateNewContext: async () => context, emit: () => {} };
  const { _clientCertificatesProxy: proxy } = await newContext.call(browser, server.nullProgress, options);
  return { url: proxy.proxySettings().server, close: () => proxy.close() };
}
