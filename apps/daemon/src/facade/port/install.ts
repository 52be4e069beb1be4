import type { Core, Feature } from '../../core.ts';

export function installPorts(_core: Core): Feature {
  return {};
}
