import type { RunSummary } from '@tabhold/protocol/api/runs';
import { formatDuration } from '@tabhold/protocol/duration';
import { stateCell, stdoutScreen, table } from '../terminal/table.ts';
import { localTime } from './events.ts';

export function runTable(runs: RunSummary[], screen = stdoutScreen()): string[] {
  return table(
    [
      { title: 'RUN', cell: ({ id }) => ({ text: id, paint: screen.colours.bold }) },
      { title: 'SESSION', cell: ({ sessionId }) => sessionId },
      { title: 'KEY', cell: ({ key }) => key ?? '', elastic: true },
      { title: 'STATUS', cell: ({ status }) => stateCell(status, screen) },
      { title: 'STARTED', cell: ({ createdAt }) => localTime(createdAt) },
      {
        title: 'TOOK',
        cell: ({ durationMs }) => (durationMs === null ? '' : formatDuration(durationMs)),
        align: 'right',
      },
      { title: 'ERROR', cell: ({ error }) => error?.message.split('\n', 1)[0] ?? '', elastic: true },
    ],
    runs,
    screen,
  );
}
