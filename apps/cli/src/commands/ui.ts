import type { DashboardLink } from '@tabhold/protocol/api/daemon';
import type { Command } from 'commander';
import { hint, print } from '../terminal/output.ts';
import { action, command, type Invocation } from './define.ts';

export function addUiCommand(program: Command): void {
  command(program, 'ui', "print the dashboard's URL", ['ui', 'xdg-open "$(tabhold ui)"']).action(action(ui));
}

async function ui(call: Invocation): Promise<void> {
  const url = call.api.reachable((await call.api.get<DashboardLink>('/v1/dashboard')).url);
  await call.show({ url }, () => {
    print(url);
    if (process.stdout.isTTY) hint('Open it in a browser, and keep it to yourself: it can drive your tabs.');
  });
}
