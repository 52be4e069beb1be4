import type { ReleaseResult } from '@tabhold/protocol/api/status';
import type { Command } from 'commander';
import { hint, print, warn } from '../terminal/output.ts';
import { action, command, type Invocation } from './define.ts';

export function addReleaseCommand(program: Command): void {
  command(program, 'release', 'let go of the browsers that have no session', ['release', 'release k3f9 --forget'])
    .argument('[browser]', 'only this one')
    .option('--forget', 'stop trying, and leave that browser as it is')
    .action(action(release));
}

async function release(call: Invocation<{ forget?: boolean }>): Promise<void> {
  const { forget } = call.options;
  const result = await call.api.call<ReleaseResult>({
    method: 'POST',
    path: '/v1/browsers/release',
    body: { id: call.args[0], forget },
    waitingFor: 'Waiting for the release',
  });
  const { settled, notices } = result;
  notices.forEach(warn);
  await call.show(result, () => {
    if (settled.length > 0) print(...settled.map((id) => `${forget ? 'Forgot' : 'Released'} browser ${id}.`));
    else if (notices.length === 0) hint('No browser waits to be released.');
  });
  if (notices.length > 0) process.exitCode = 1;
}
