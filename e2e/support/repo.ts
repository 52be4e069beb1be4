import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Searched for, because the benchmark runs this file from a bundle in another folder.
let root = dirname(fileURLToPath(import.meta.url));
while (!existsSync(join(root, 'pnpm-workspace.yaml'))) {
  if (root === dirname(root)) throw new Error('The tests must run inside the repository');
  root = dirname(root);
}

export function repoPath(relative = '.'): string {
  return join(root, relative);
}
