import type { Protocol } from 'devtools-protocol';
import { type Cdp, connectCdp } from '../support/cdp.ts';
import type { Chromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

const inspectorsByDaemon = new WeakMap<Tabhold, Cdp>();

/** Opens Node's inspector in a running daemon, on the loopback port that `allowInspector` chose. */
async function inspect(tabhold: Tabhold): Promise<Cdp> {
  if (!inspectorsByDaemon.has(tabhold)) {
    const [, address] = tabhold.env.NODE_OPTIONS.split('=');
    process.kill(await tabhold.pid(), 'SIGUSR1');
    const [target] = await until('the inspector', async () => (await fetch(`http://${address}/json`)).json());
    inspectorsByDaemon.set(tabhold, await connectCdp(target.webSocketDebuggerUrl));
  }
  return inspectorsByDaemon.get(tabhold);
}

/** Call it before the daemon starts. It costs nothing until the inspector is used. */
export async function allowInspector(tabhold: Tabhold): Promise<void> {
  tabhold.env.NODE_OPTIONS = `--inspect-port=127.0.0.1:${await freePort()}`;
}

/** Heap and buffers after a collection. Resident memory moves by megabytes of its own accord. */
export async function retainedKilobytes(tabhold: Tabhold): Promise<number> {
  const inspector = await inspect(tabhold);
  await inspector.send('HeapProfiler.collectGarbage');
  const { result } = await inspector.send('Runtime.evaluate', {
    expression: 'process.memoryUsage()',
    returnByValue: true,
  });
  return (result.value.heapUsed + result.value.external) / 1000;
}

/** Prints where the daemon's time went when the row ends. */
export async function profileDaemon(tabhold: Tabhold, label: string): Promise<void> {
  const inspector = await inspect(tabhold);
  await inspector.send('Profiler.enable');
  await inspector.send('Profiler.start');
  defer(async () => {
    const { profile } = await inspector.send('Profiler.stop');
    console.error(`The daemon's own time, ${label}:\n${topLines(profile).join('\n')}`);
  });
}

/** Prints the processor time that Chromium's processes use from now until the row ends, busiest first. */
export async function profileBrowser(chromium: Chromium, label: string): Promise<void> {
  const cdp = await chromium.cdp();
  const read = async (): Promise<Protocol.SystemInfo.ProcessInfo[]> =>
    (await cdp.send('SystemInfo.getProcessInfo')).processInfo;
  const secondsByPid = new Map((await read()).map(({ id, cpuTime }) => [id, cpuTime]));
  defer(async () => {
    const lines = (await read())
      .map(({ id, type, cpuTime }) => ({ type, ms: (cpuTime - (secondsByPid.get(id) ?? 0)) * 1000 }))
      .sort((a, b) => b.ms - a.ms)
      .slice(0, 4)
      .map(({ type, ms }) => `${ms.toFixed(0).padStart(8)} ms  ${type}`);
    console.error(`Chromium's processor time, ${label}:\n${lines.join('\n')}`);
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
  const total = [...msByPlace.values()].reduce((sum, ms) => sum + ms, 0);
  return [['in all, on the main thread', total] as const, ...msByPlace]
    .sort(([, a], [, b]) => b - a)
    .slice(0, 12)
    .map(([place, ms]) => `${ms.toFixed(0).padStart(8)} ms  ${place}`);
}
