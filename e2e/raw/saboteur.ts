import { createServer } from 'node:http';
import { WebSocket, WebSocketServer } from 'ws';
import type { Chromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { listen } from '../support/ports.ts';

const OWN_ID = 7;

interface Command {
  method: string;
  params?: any;
  sessionId?: string;
}

export interface Saboteur {
  port: number;
  url: string;
  /** Every command that reached the browser. */
  commands: Command[];
  /**
   * Ends the CDP session of each of the next `times` commands that match, just ahead of the command. Unless
   * `announced`, the daemon is not told, and finds out from Chromium's own "session not found".
   */
  detachBefore(matches: (command: Command) => boolean, options?: { times?: number; announced?: boolean }): void;
}

/** A websocket relay to a real Chromium that makes CDP sessions go stale, as providers' proxies do. */
export async function startSaboteur(chromium: Chromium): Promise<Saboteur> {
  const server = createServer();
  const port = await listen(server);
  const commands: Command[] = [];
  const parentsBySessionId = new Map<string, string | undefined>();
  const unannounced = new Set<string>();
  let plan = { matches: (_: Command) => false, times: 0, announced: false };

  const sockets = new WebSocketServer({ server }).on('connection', (near) => {
    const far = new WebSocket(chromium.wsUrl);
    near.pause();
    far.on('open', () => near.resume());
    near.on('message', (data) => {
      const command = JSON.parse(data.toString());
      const { sessionId } = command;
      if (plan.times > 0 && plan.matches(command)) {
        plan.times--;
        if (!plan.announced) unannounced.add(sessionId);
        const detach = { id: OWN_ID, method: 'Target.detachFromTarget', params: { sessionId } };
        far.send(JSON.stringify({ ...detach, sessionId: parentsBySessionId.get(sessionId) }));
      }
      commands.push(command);
      far.send(data.toString());
    });
    far.on('message', (data) => {
      const { id, method, params, sessionId } = JSON.parse(data.toString());
      if (method === 'Target.attachedToTarget') parentsBySessionId.set(params.sessionId, sessionId);
      const hidden = id === OWN_ID || (method === 'Target.detachedFromTarget' && unannounced.has(params.sessionId));
      if (!hidden) near.send(data.toString());
    });
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      one.on('close', () => other.terminate()).on('error', () => {});
    }
  });
  defer(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close();
  });
  return {
    port,
    url: `ws://127.0.0.1:${port}${new URL(chromium.wsUrl).pathname}`,
    commands,
    detachBefore(matches, { times = 1, announced = false } = {}) {
      plan = { matches, times, announced };
    },
  };
}
