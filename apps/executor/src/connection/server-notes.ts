import { join } from 'node:path';
import { type Greeting, type Note, REMEMBERED_WORLDS, type World } from '@tabhold/playwright/messages';
import { Memo } from './memo.ts';

/** What each engine must know of the session's earlier ones, also those of earlier executors. */
export class ServerNotes {
  readonly #worlds: Memo<World[]>;
  readonly #refCount: Memo<number>;

  constructor(folder: string) {
    this.#worlds = new Memo(join(folder, 'worlds.json'), []);
    this.#refCount = new Memo(join(folder, 'ref-count.json'), 0);
  }

  take(note: Note): void {
    if (note.type === 'refCount') this.#refCount.write(note.count);
    if (note.type === 'world') this.#worlds.write([...this.#worlds.value.slice(1 - REMEMBERED_WORLDS), note.world]);
  }

  about(tabs: string[]): Pick<Greeting, 'worlds' | 'refCount'> {
    return {
      worlds: this.#worlds.value.filter(({ targetId }) => tabs.includes(targetId)),
      refCount: this.#refCount.value,
    };
  }
}
