import { createRoute } from '../dial/create-route.ts';
import type { DialledSource } from '../store/source.ts';
import { DialledLink } from './dialled-link.ts';
import { KeeperCarrier } from './keeper/keeper-carrier.ts';
import type { Link, LinkContext, LinkListener } from './link.ts';

export function createLink(source: DialledSource, context: LinkContext): Link {
  const route = createRoute(source, context);
  const wantsKeeper = source.link === 'auto' ? route.prefersKeeper : source.link === 'keeper';
  const carrier = wantsKeeper ? new KeeperCarrier(context, { fallback: source.link === 'auto' }) : undefined;
  const beside = (listener: LinkListener): Link => {
    const own = { ...context, listener };
    const link = new DialledLink(route, own, new KeeperCarrier(own, { fallback: false }));
    if (link.guards) link.guards.wanted = true;
    return link;
  };
  // Any other browser may take a second socket for a new session, or ask its user about it.
  const mayDialAgain = source.kind === 'launched' && source.link === 'auto';
  return new DialledLink(route, context, carrier, mayDialAgain ? beside : undefined);
}
