import type { Outcome } from '@tabhold/protocol/executor/control';
import type { Logger } from 'pino';
import type { Engines } from '../engines/engines.ts';
import type { Settings } from '../host/settings.ts';
import type { Session } from '../sessions/session.ts';
import type { ExecutorCode } from './executor-process.ts';
import type { RunRecords } from './run-records.ts';

export interface ExecutorParts {
  session: Session;
  records: RunRecords;
  /** The session's folder, and the bundle that its executors run. */
  folder: string;
  code: ExecutorCode;
  /** Where on the daemon its executor gets an engine. It holds a secret. */
  enginePath: string;
  engines: Pick<Engines, 'expectExecutor'>;
  liveViewUrl(): string;
  notesOn(sessionId: string, since: number, outcome: Outcome): string[];
  settings: Settings;
  log: Logger;
}
