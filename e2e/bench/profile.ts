import type { Protocol } from 'devtools-protocol';
import { connectCdp } from '../support/cdp.ts';
import { defer } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

/** Starts the daemon under Node's profiler, and prints where its time went when the row ends. */
export async function profileDaemon(tabhold: Tabhold, label: string): Promise<void> {
  const port = await freePort();
  await tabhold.text('daemon', 'start', { env: { NODE_OPTIONS: `--inspect-port=127.0.0.1:${port}` } });
  process.kill(await tabhold.pid(), 'SIGUSR1');
  const [target] = await until('the inspector', async () => (await fetch(`http://127.0.0.1:${port}/json`)).json());
  const inspector = await connectCdp(target.webSocketDebuggerUrl);
  await inspector.send('Profiler.enable');
  await inspector.send('Profiler.start');
  defer(async () => {
    const { profile } = await inspector.send('Profiler.stop');
    console.error(`The daemon's own time, ${label}:\n${topLines(profile).join('\n')}`);
  });
}

function topLines({ nodes, samples, timeDeltas }: Protocol.Profiler.Profile): string[] {
  const placesById = new Map(
    nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => [
      id,
      `${functionName || '(anonymous)'} ${url && `${url.split('/').at(-1)}:${lineNumber + 1}`}`,
    ]),
  );
  const msByPlace = new Map<string, number>();
  samples.forEach((id, index) => {
    const place = placesById.get(id);
    if (!place.startsWith('(idle)')) msByPlace.set(place, (msByPlace.get(place) ?? 0) + timeDeltas[index] / 1000);
  });
  return [...msByPlace]
    .sort(([, a], [, b]) => b - a)
    .slice(0, 12)
    .map(([place, ms]) => `${ms.toFixed(0).padStart(8)} ms  ${place}`);
}
