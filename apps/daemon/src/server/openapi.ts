import { EXIT_CODES } from '@tabhold/protocol/errors';
import { VERSION } from '@tabhold/protocol/version';
import { fastify, type RouteOptions } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';

const ErrorBody = z.object({
  code: z.enum(Object.keys(EXIT_CODES)),
  message: z.string(),
  fix: z.string().nullable(),
  retryable: z.boolean(),
});

/** The plugin learns of routes only as they are added, so they are added again to a server that never listens. */
export async function describeApi(routes: RouteOptions[]): Promise<object> {
  const { default: swagger } = await import('@fastify/swagger');
  const app = fastify({ exposeHeadRoutes: false });
  app.setValidatorCompiler(() => () => true).setSerializerCompiler(() => JSON.stringify);
  const { $schema, ...schema } = z.toJSONSchema(z.object({ error: ErrorBody }), { io: 'input' });
  const failure = {
    description: 'A failure. The code is stable, the words are not.',
    content: { 'application/json': { schema } },
  };
  await app.register(swagger, {
    transform(route) {
      const { schema, url } = jsonSchemaTransform(route);
      const content = route.route.config?.raw;
      const response = content ? { 200: { description: 'As it is', content } } : (schema.response as object);
      return { url, schema: { ...schema, response } };
    },
    openapi: {
      openapi: '3.1.0',
      info: { title: 'tabhold', version: VERSION },
      components: {
        securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
        responses: { Failure: failure as never },
      },
      security: [{ token: [] }],
    },
  });
  for (const { method, url, schema, config, handler } of routes) {
    if (schema?.operationId) app.route({ method, url, schema, config, handler });
  }
  await app.ready();
  const description = app.swagger();
  for (const path of Object.values(description.paths ?? {})) {
    for (const { responses } of Object.values<{ responses: Record<string, object> }>(path)) {
      responses.default = { $ref: '#/components/responses/Failure' };
    }
  }
  return description;
}
