import type { NewSession } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import { notMadeWith } from '../../sessions/launch-options.ts';
import type { Session } from '../../sessions/session.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { BridgeSettings } from '../bridge.ts';
import { DebuggingPort } from './debugging-port.ts';

/** Serves each session that asked for `--port` on a loopback port of its own. */
export class DebuggingPorts {
  readonly #portsBySession = new Map<Session, DebuggingPort>();

  constructor(
    private readonly sessions: Sessions,
    private readonly settings: BridgeSettings,
  ) {
    sessions.on('ended', (session) => {
      this.#portsBySession.get(session)?.close();
      this.#portsBySession.delete(session);
    });
  }

  async creating(session: Session, { port }: NewSession): Promise<void> {
    if (port !== undefined) await this.#open(session, port);
  }

  async reusing(session: Session, request: NewSession): Promise<void> {
    const { port } = session.record;
    if (port === null) return this.creating(session, request);
    if (request.port && request.port !== port) throw notMadeWith(request, '--port');
  }

  async start(): Promise<void> {
    for (const session of this.sessions.all()) {
      if (session.record.port !== null) await this.#add(session).reopen(session.record.port);
    }
  }

  stop(): void {
    for (const port of this.#portsBySession.values()) port.close();
  }

  async #open(session: Session, port: number): Promise<void> {
    const holder = this.sessions.all().find(({ record }) => record.port === port);
    if (holder) {
      throw new TabholdError('conflict', `Port ${port} belongs to session ${holder.label}.`, {
        fix: 'Choose another, or pass --port 0 for any free one.',
      });
    }
    session.update({ port: await this.#add(session).listen(port) });
  }

  #add(session: Session): DebuggingPort {
    const port = new DebuggingPort(session, this.settings);
    this.#portsBySession.set(session, port);
    return port;
  }
}
