import { startCertificateProxy } from '@tabhold/playwright/certificate-proxy';
import type { Intercept } from '@tabhold/playwright/internals';
import type { BrowserContext } from 'playwright-core';
import { outsideRuns } from '../active-run.ts';
import { core } from '../playwright.ts';
import { listen } from './listeners.ts';

type Certificate = Record<string, string | undefined>;

/** An engine has no network, so the proxy that gives a context's pages their client certificates runs in this process. */
export function proxyCertificates(sessionProxy: string | undefined): Intercept {
  const upstream = sessionProxy && { server: sessionProxy, bypass: 'localhost,127.0.0.1,[::1]' };
  return async (call, send) => {
    const { type, method, params } = call;
    const given = type === 'Browser' && method === 'newContext' && (params.clientCertificates as Certificate[]);
    if (!given || given.length === 0) return send(call);
    const { ignoreHTTPSErrors, proxy: named = upstream } = params;
    const options = { clientCertificates: given.map(decoded), ignoreHTTPSErrors, proxy: named };
    const proxy = await outsideRuns(() => startCertificateProxy(core, options));
    try {
      const clientCertificates = [...given, { origin: proxy.url }];
      const result = await send({ ...call, params: { ...params, clientCertificates } });
      listen((result as { context: { _object: BrowserContext } }).context._object, 'close', proxy.close);
      return result;
    } catch (error) {
      await proxy.close();
      throw error;
    }
  };
}

function decoded({ cert, key, pfx, ...rest }: Certificate): object {
  const bytes = (base64: string | undefined): Buffer | undefined =>
    base64 ? Buffer.from(base64, 'base64') : undefined;
  return { ...rest, cert: bytes(cert), key: bytes(key), pfx: bytes(pfx) };
}
