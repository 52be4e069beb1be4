import { createRoute } from './create-route.ts';
import { DirectLink } from './direct-link.ts';
import type { Link } from './link.ts';
import type { LinkContext } from './route.ts';
import type { AttachedSource, LaunchedSource } from './source.ts';

export function createLink(source: AttachedSource | LaunchedSource, context: LinkContext): Link {
  return new DirectLink(createRoute(source, context), context);
}
