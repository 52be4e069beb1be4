import type { FullConfig, WorkerInfo } from '@playwright/test';
import { loopbackPort } from '@tabhold/protocol/exposure';

type WebServer = { url?: string; port?: number };

/** The ports of this machine on which a suite's configuration says that its app is. */
export function portsOfSuite({ config, project }: WorkerInfo): number[] {
  const servers = [webServersOf(config), (project as { webServer?: WebServer[] }).webServer ?? []].flat();
  const urls = [project.use.baseURL, process.env.PLAYWRIGHT_TEST_BASE_URL, ...servers.map(({ url }) => url)];
  return [...urls.map((url) => loopbackPort(url ?? '')), ...servers.map(({ port }) => port)].flatMap(
    (port) => port || [],
  );
}

/** Playwright shows a list of several as null, and keeps it under a symbol. */
function webServersOf(config: FullConfig): WebServer[] {
  if (config.webServer) return [config.webServer];
  return Object.getOwnPropertySymbols(config).flatMap((key) => Reflect.get(config, key)?.webServers ?? []);
}
