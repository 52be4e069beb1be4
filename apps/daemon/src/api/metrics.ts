import type { Shell } from '../host/shell.ts';

/** Serves `/metrics`. prom-client is loaded at the first scrape, since most daemons never get one. */
export function installMetrics({ api }: Shell): Record<never, never> {
  let loading: Promise<typeof import('prom-client')> | undefined;
  api.app.get('/metrics', async (_request, reply) => {
    loading ??= import('prom-client').then((client) => {
      client.collectDefaultMetrics();
      return client;
    });
    const { register } = await loading;
    return reply.type(register.contentType).send(await register.metrics());
  });
  return {};
}
