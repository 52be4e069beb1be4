import type { Core, Feature } from '../../core.ts';

export function installRawCdp(_core: Core): Feature {
  return {};
}
