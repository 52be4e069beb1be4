import { Chain } from '@tabhold/protocol/chain/chain';
import type { Exchange } from './exchange.ts';
import type { Address } from './state.ts';

/** Sends the chain that `build` makes. The broker never awaits, so it hears each outcome by the step's `next`. */
export function together(exchange: Pick<Exchange, 'chain'>, to: Address, build: (chain: Chain) => void): void {
  const chain = new Chain((steps) => exchange.chain(to.lane, steps), to);
  build(chain);
  chain.run().catch(() => {});
}
