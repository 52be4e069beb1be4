// Loads playwright-core as published, and describes all that the engine uses of its insides.

import type { Core as SharedCore } from '@tabhold/playwright/internals';
import { finishLoading } from './node/absent.ts';
import { requireModule } from './node/modules.ts';

/** What the executor uses too is described in its package. */
interface Core extends SharedCore {
  registry: { registry: { findExecutable(name: string): { executablePathOrDie(): string } } };
}

/** The daemon puts this before the engine's own text; see engines/engine-code.ts there. */
declare const publishedPlaywright: {
  /** `lib/coreBundle.js`. */
  load(module: { exports: object }, exports: object, require: (name: string) => unknown, dirname: string): void;
  /** The JSON files that it requires, by their names in the package. */
  files: Record<string, unknown>;
};

const ROOT = '/playwright-core/';

function load(): Core {
  const module = { exports: {} };
  const require = (name: string): unknown =>
    name.startsWith(ROOT) ? publishedPlaywright.files[name.slice(ROOT.length)] : requireModule(name);
  publishedPlaywright.load(module, module.exports, require, `${ROOT}lib`);
  finishLoading();
  return module.exports as Core;
}

export const core = load();
