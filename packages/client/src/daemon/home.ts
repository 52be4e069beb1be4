import { type HomePaths, homePaths } from '@tabhold/protocol/home';
import { thisSystem } from '../system.ts';

export function home(): HomePaths {
  return homePaths(thisSystem());
}
