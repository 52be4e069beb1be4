import { Api } from '../api/client.ts';
import { LocalDaemon, type WhenDown } from './local.ts';
import { RemoteDaemon } from './remote.ts';

export function connect(options: { daemon?: string }, whenDown: WhenDown): Api {
  const url = options.daemon ?? (process.env.TABHOLD_DAEMON || undefined);
  return new Api(url === undefined ? new LocalDaemon(whenDown) : new RemoteDaemon(url, process.env.TABHOLD_TOKEN));
}
