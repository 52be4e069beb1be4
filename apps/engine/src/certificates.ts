import { CERTIFICATE_PROXY } from '@tabhold/protocol/engine/requests';

const NO_PROXY =
  "A context with client certificates needs a proxy on the client's machine, which `connect` does not start. Its keys were not sent to the browser. Use a script, or connectOverCDP with `tabhold session url`.";

interface Options {
  clientCertificates?: { origin: string }[];
}

interface ServerBrowser {
  newContext(progress: unknown, options: Options): Promise<{ _options: Options }>;
}

/** Playwright would start the proxy that gives pages their client certificates here. This takes the client's instead. */
export function lendCertificates(server: object): void {
  const browser = server as ServerBrowser;
  const newContext = browser.newContext.bind(browser);
  browser.newContext = async (progress, { clientCertificates, ...options }) => {
    if (!clientCertificates?.length) return newContext(progress, options);
    const proxy = clientCertificates.find(({ origin }) => origin.startsWith(CERTIFICATE_PROXY));
    if (!proxy) throw new Error(NO_PROXY);
    const proxied = { proxyOverride: { server: proxy.origin }, internalIgnoreHTTPSErrors: true };
    const context = await newContext(progress, { ...options, ...(proxied as Options) });
    // For its Node-side requests.
    context._options.clientCertificates = clientCertificates;
    return context;
  };
}
