// Vitest runs this before each file: what a test starts ends with that test, and what a
// `beforeAll` starts ends with the file.

import { afterAll, beforeEach } from 'vitest';
import { cleanUp, openScope } from './cleanup.ts';
import { recentDaemonLogs } from './tabhold.ts';

beforeEach(({ task, onTestFinished }) => {
  // Concurrent tests cannot tell whose a resource is, so theirs last until the file ends.
  if (task.concurrent) return;
  const closeScope = openScope();
  onTestFinished(async () => {
    if (task.result?.state === 'fail') process.stderr.write(recentDaemonLogs());
    await closeScope();
  });
});

afterAll(cleanUp);
