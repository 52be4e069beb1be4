import type { Core, Feature } from '../../core.ts';

export function installSettings(_core: Core): Feature {
  return {};
}
