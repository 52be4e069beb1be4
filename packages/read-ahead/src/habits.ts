import { type Hash, isRead, scriptOf, type Template } from './reads.ts';
import { remember } from './remember.ts';

/** How many commands back a habit may look. */
export const LONGEST_CUE = 4;
/** A habit is forgotten once its cue has been followed by something else this many times in a row. */
const CREDIT = 8;
const MOST_BRANCHES = 2;
const MOST_CUES = 4096;
const MOST_TEMPLATES = 256;
/** Libraries put their own function first in a script, and the user's selector or text after it. */
const TELLING_LENGTH = 160;

/** Where an id comes from: the context of the read's world, or a slot or the result of the latest command of a shape. */
export type Source = 'context' | { shape: string; slot: number | 'made' };

export interface Habit {
  shape: string;
  /** One for each of its slots. */
  sources: Source[];
  credit: number;
}

/** All that is in clear is the libraries' own. */
export interface StoredHabits {
  templates: Template[];
  cues: [cue: string, habits: Habit[]][];
}

/**
 * Which read a client asks for after which commands. A command is known by its *shape*: a hash that is the same for
 * each use of one step of a library's action. A *cue* is the shapes of the last few commands.
 */
export class Habits {
  /** It has learnt or forgotten a habit. */
  onchange: () => void = () => {};
  readonly #habitsByCue = new Map<string, Habit[]>();
  readonly #templateByShape = new Map<string, Template>();

  constructor(
    private readonly hash: Hash,
    stored: StoredHabits = { templates: [], cues: [] },
  ) {
    // Each is judged again, since another build may have stored it.
    for (const template of stored.templates) this.recognise(template);
    for (const [cue, habits] of stored.cues) remember(this.#habitsByCue, cue, habits, MOST_CUES);
  }

  recognise(template: Template): { shape: string; isRead: boolean } {
    const { method, params, world } = template;
    const reads = isRead(template, this.hash);
    const telling = reads ? params : scriptOf(template)?.slice(0, TELLING_LENGTH);
    const shape = this.hash(JSON.stringify([method, world, telling])).slice(0, 12);
    if (reads) remember(this.#templateByShape, shape, template, MOST_TEMPLATES);
    return { shape, isRead: reads };
  }

  /** `next` is missing if what followed the `recent` shapes could not have been read ahead. */
  learn(recent: string[], next?: Omit<Habit, 'credit'>): void {
    for (const cue of cuesOf(recent)) {
      const before = this.#habitsByCue.get(cue) ?? [];
      const others = before.filter(({ shape }) => shape !== next?.shape);
      const kept = others.map((habit) => ({ ...habit, credit: habit.credit - 1 })).filter(({ credit }) => credit > 0);
      const habits = [...(next ? [{ ...next, credit: CREDIT }] : []), ...kept].slice(0, MOST_BRANCHES);
      if (habits.length > 0) remember(this.#habitsByCue, cue, habits, MOST_CUES);
      else this.#habitsByCue.delete(cue);
      if (kept.length < others.length || (next && others.length === before.length)) this.onchange();
    }
  }

  /** By the longest cue that a read has followed. Where actions share a beginning, the latest comes first. */
  after(recent: string[]): (Habit & { template: Template })[] {
    const habits = cuesOf(recent)
      .map((cue) => this.#habitsByCue.get(cue))
      .find(Boolean);
    return (habits ?? []).flatMap((habit) => {
      const template = this.#templateByShape.get(habit.shape);
      return template ? [{ ...habit, template }] : [];
    });
  }

  toJSON(): StoredHabits {
    return { templates: [...this.#templateByShape.values()], cues: [...this.#habitsByCue] };
  }
}

/** The longest first. */
function cuesOf(recent: string[]): string[] {
  return recent.map((_, start) => recent.slice(start).join(' '));
}
