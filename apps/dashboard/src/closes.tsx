import { formatBytes } from '@tabhold/protocol/amounts';
import type { CloseFrame } from '@tabhold/protocol/api/events';
import type { Overview } from '@tabhold/protocol/dashboard/overview';
import type { VNode } from 'preact';
import { clock, duration, sessionName } from './format.ts';
import { Foreign, Table } from './parts.tsx';

export function Closes({ overview: { closes, sessions } }: { overview: Overview }): VNode {
  const empty = 'When a bridge or a link closes, its cause and its close frames are listed here.';
  return (
    <Table title="Closes" columns={['Time', 'What', 'Cause', 'Received', 'Sent']} empty={empty}>
      {closes.map((close) => (
        <tr key={`${close.at} ${close.sessionId} ${close.durationMs}`}>
          <td class="quiet">{clock(close.at)}</td>
          <td>
            <Foreign text={close.sessionId ? sessionName(sessions, close.sessionId) : (close.browserId ?? '')} />
            <span class="quiet">{close.type.replace('.closed', '')}</span>
          </td>
          <td class="wide">
            <Foreign text={close.cause} kind="wrap" />
            <Foreign
              kind="quiet wrap"
              text={[
                `by the ${close.initiator} after ${duration(close.durationMs)}`,
                `${formatBytes(close.bytesIn)} in, ${formatBytes(close.bytesOut)} out`,
                ...(close.pending ? [`${close.pending} pending`] : []),
                ...(close.back ? [`back at ${clock(close.back.at)}, after ${duration(close.back.outageMs)}`] : []),
              ].join(' · ')}
            />
          </td>
          <Frame frame={close.received} cause={close.cause} />
          <Frame frame={close.sent} cause={close.cause} />
        </tr>
      ))}
    </Table>
  );
}

function Frame({ frame, cause }: { frame: CloseFrame | null; cause: string }): VNode {
  if (!frame) return <td class="quiet">none</td>;
  return (
    <td>
      <code title={frame.reason}>{frame.code}</code>
      {frame.reason && !cause.startsWith(frame.reason) && <Foreign text={frame.reason} kind="quiet" />}
    </td>
  );
}
