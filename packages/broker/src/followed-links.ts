import type { Exchange } from './exchange.ts';
import type { BrokerState, LinkHalf, Target } from './state.ts';
import { afterAll, Part } from './steps.ts';

/** How far apart the two halves can be in the browser. */
const WINDOW_MS = 2000;

/**
 * A link opened with a modified or middle click makes a tab that names no opener. All that ties it to its source is
 * the source's `Page.frameRequestedNavigation`, with the URL that the tab is created with. The two come on different
 * lanes, so either may be heard first, and long before the other.
 */
export class FollowedLinks extends Part<{
  state: Pick<BrokerState, 'linkHalves' | 'cdpSessionsById' | 'control'>;
  exchange: Exchange;
}> {
  /** Takes one half, and returns the target of the other if that has been seen. */
  match(kind: LinkHalf['kind'], target: Target, url: string): Target | undefined {
    const { linkHalves } = this.uses.state;
    const other = [...linkHalves].findLast(
      (half) => half.kind !== kind && half.url === url && !isTaken(half) && inOneContext(half.target.info, target.info),
    );
    if (other) {
      linkHalves.delete(other);
      return other.target;
    }
    const half = { kind, target, url };
    linkHalves.add(half);
    this.steps.after(WINDOW_MS, () => this.#aged(half));
    return undefined;
  }

  /** The other half, if there is one, has happened by now. It may still be on its way, on any lane that can carry it. */
  #aged(half: LinkHalf): void {
    const { linkHalves, cdpSessionsById, control } = this.uses.state;
    if (isTaken(half) || !linkHalves.has(half)) return void linkHalves.delete(half);
    const pages = [...cdpSessionsById.values()].filter(({ info }) => inOneContext(info, half.target.info));
    const lanes = half.kind === 'source' ? [control] : [...new Set(pages.map(({ client }) => client.home))];
    const caughtUp = afterAll(lanes.length, () => linkHalves.delete(half));
    for (const lane of lanes) this.uses.exchange.catchUp(lane, caughtUp);
  }
}

function isTaken({ kind, target }: LinkHalf): boolean {
  return kind === 'tab' && target.owner !== null;
}

function inOneContext(one: Target['info'], other: Target['info']): boolean {
  return one.type !== 'browser' && one.browserContextId === other.browserContextId;
}
