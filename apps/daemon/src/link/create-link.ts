import { createRoute } from '../dial/create-route.ts';
import type { DialledSource } from '../store/source.ts';
import { DialledLink } from './dialled-link.ts';
import { KeeperCarrier } from './keeper/keeper-carrier.ts';
import type { Link, LinkContext } from './link.ts';

export function createLink(source: DialledSource, context: LinkContext): Link {
  const route = createRoute(source, context);
  const wantsKeeper = source.link === 'auto' ? route.prefersKeeper : source.link === 'keeper';
  const carrier = wantsKeeper ? new KeeperCarrier(context, { fallback: source.link === 'auto' }) : undefined;
  return new DialledLink(route, context, carrier);
}
