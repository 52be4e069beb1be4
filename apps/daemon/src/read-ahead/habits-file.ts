import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Habits, type StoredHabits } from '@tabhold/read-ahead/habits';
import type { Logger } from 'pino';
import { z } from 'zod';
import { replaceFile } from '../host/replace-file.ts';

const SAVE_AFTER_MS = 5000;

const Source = z.union([z.literal('context'), z.object({ shape: z.string(), slot: z.int().or(z.literal('made')) })]);
const Habit = z.object({ shape: z.string(), sources: z.array(Source), credit: z.int() });
const Template = z.object({
  method: z.string(),
  params: z.record(z.string(), z.unknown()),
  world: z.enum(['main', 'own', 'other']),
});
const Stored = z.object({ templates: z.array(Template), cues: z.array(z.tuple([z.string(), z.array(Habit)])) });

/** Keeps what read-ahead has learnt for the next daemon. Losing the file costs only the time to learn it again. */
export class HabitsFile {
  readonly #path: string;
  #habits: Habits | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    stateFolder: string,
    private readonly log: Logger,
  ) {
    this.#path = join(stateFolder, 'read-ahead.json');
  }

  /** Read at the first use, which most daemons never make. */
  get habits(): Habits {
    if (this.#habits) return this.#habits;
    this.#habits = new Habits((text) => createHash('sha256').update(text).digest('hex'), this.#read());
    this.#habits.onchange = () => {
      this.#timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
    };
    return this.#habits;
  }

  save(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      replaceFile(this.#path, JSON.stringify(this.#habits));
    } catch (error) {
      this.log.warn({ cause: (error as Error).message }, 'what read-ahead has learnt was not saved');
    }
  }

  #read(): StoredHabits | undefined {
    try {
      return Stored.parse(JSON.parse(readFileSync(this.#path, 'utf8')));
    } catch {
      return undefined;
    }
  }
}
