import type { ComponentChildren, VNode } from 'preact';

type Tone = 'good' | 'wait' | 'bad' | 'plain';

const TONES: Record<string, Tone> = {
  ready: 'good',
  ok: 'good',
  live: 'good',
  connecting: 'wait',
  reconnecting: 'wait',
  stalled: 'wait',
  waiting: 'wait',
  running: 'wait',
  timeout: 'bad',
  interrupted: 'bad',
  error: 'bad',
  failed: 'bad',
  gone: 'bad',
  crashed: 'bad',
  dialog: 'wait',
  needs_you: 'wait',
  tab_gone: 'bad',
  browser_gone: 'bad',
};

/** A state in words, with a colour that only repeats them. */
export function State({ name }: { name: string }): VNode {
  return <span class={`state ${TONES[name] ?? 'plain'}`}>{name.replace('_', ' ')}</span>;
}

/** Text from a page or a client: one line, whole on hover, and unable to turn the text around it. */
export function Foreign({ text, kind = '' }: { text: string; kind?: string }): VNode {
  return (
    <bdi class={`foreign ${kind}`} title={text}>
      {text}
    </bdi>
  );
}

interface CardProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty">{children}</p>;
}

interface TableProps extends CardProps {
  columns: string[];
  empty: ComponentChildren;
  children: VNode[];
}

export function Table({ title, aside, columns, empty, children }: TableProps): VNode {
  return (
    <Card title={title} aside={aside}>
      {children.length === 0 ? (
        <Empty>{empty}</Empty>
      ) : (
        <div class="scroll">
          <table>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column}>{column}</th>
                ))}
              </tr>
            </thead>
            <tbody>{children}</tbody>
          </table>
        </div>
      )}
    </Card>
  );
}

export function Search({ label, onText }: { label: string; onText(text: string): void }): VNode {
  return (
    <input
      type="search"
      class="push"
      aria-label={label}
      placeholder={label}
      maxLength={1000}
      onInput={({ currentTarget }) => onText(currentTarget.value.trim())}
    />
  );
}
