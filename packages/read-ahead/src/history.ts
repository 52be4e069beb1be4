import { type Hole, type Path, valueAt, withValueAt } from '@tabhold/protocol/chain/steps';
import type { Read } from '@tabhold/protocol/keeper/ahead';
import { type Habits, LONGEST_CUE, type Source } from './habits.ts';
import { aheadForm, MADE_AT, type Slot, slotsOf, withoutIds } from './reads.ts';
import { remember } from './remember.ts';
import { resultOf } from './steps.ts';
import { type Context, type World, Worlds } from './worlds.ts';

const MOST_SHAPES = 32;
const MOST_READS = 24;

/** A read as the client is expected to ask for it, and as it runs `ahead`. */
export interface Expected extends Read {
  ahead: Read;
}

/** An id that is known, or one that a step's result will have. */
type Id = { value: unknown } | { step: number; from: Path };

/** The ids of a command that has been sent or is expected. */
interface Ids {
  slots: Id[];
  made?: Id;
}

export interface Sent extends Ids {
  id: number;
  method: string;
  world: World;
  isAnswered: boolean;
  /** The replies to releases that are given right after its own. */
  releases: string[];
}

/** What a client has lately sent on one CDP session. From that it teaches the habits, and says what reads are next. */
export class History {
  readonly worlds = new Worlds();
  /** It has sent `Page.enable` with no params, so that another changes nothing. */
  hasPageEnabled = false;
  /** Its debugger would be told of each script that ran in vain, and could pause in one. */
  isDebugged = false;
  latest: Sent | undefined;
  #recent: string[] = [];
  /** The latest command of each shape, the most recent last. */
  readonly #sentByShape = new Map<string, Sent>();

  constructor(private readonly habits: Habits) {}

  /** `isPrompt`: the client did not pause before it. */
  note(id: number, method: string, params: object, isPrompt: boolean): void {
    const slots = slotsOf(params);
    const context = slots[0]?.kind === 'node' ? undefined : this.worlds.find(slots[0]?.value);
    if (context) this.worlds.used(context);
    const world = context?.world ?? 'other';
    const { shape, isRead } = this.habits.recognise({ method, params: withoutIds(params, slots), world });
    const sources = isRead && isPrompt ? slots.map((slot) => this.#sourceOf(slot, world)) : undefined;
    this.habits.learn(this.#recent, sources?.every((source) => source !== undefined) ? { shape, sources } : undefined);

    // A cue goes back no further than the last write, or it would tie an action to the one that happened to precede it.
    this.#recent = isRead ? [...this.#recent, shape].slice(-LONGEST_CUE) : [shape];
    this.latest = { id, method, world, slots: slots.map(({ value }) => ({ value })), isAnswered: false, releases: [] };
    remember(this.#sentByShape, shape, this.latest, MOST_SHAPES);
  }

  /** Something was sent that nothing can be learnt from. */
  interrupt(): void {
    this.#recent = [];
    this.latest = undefined;
  }

  answered(id: number, reply: string): Sent | undefined {
    const sent = [...this.#sentByShape.values()].find((one) => one.id === id && !one.isAnswered);
    const from = sent && MADE_AT.get(sent.method);
    return sent && Object.assign(sent, { isAnswered: true, made: from && { value: valueAt(resultOf(reply), from) } });
  }

  /** The reads that may follow the latest command. Where there are two ways on, all of one comes before the other. */
  expect(): Expected[] {
    const expected: Expected[] = [];
    const visit = (recent: string[], earlier: Map<string, Ids>): void => {
      for (const { shape, sources, template } of this.habits.after(recent)) {
        const { method, world } = template;
        if (expected.length >= MOST_READS || (method === 'Page.enable' && !this.hasPageEnabled)) continue;
        const context = sources.includes('context') ? this.worlds.current(world) : undefined;
        const ids = sources.map((source) => idFrom(source, earlier, context));
        const read = withIds(method, template.params, ids);
        if (!read) continue;
        expected.push({ ...read, ahead: { ...read, params: aheadForm(template, read.params, context) } });
        const own = { slots: ids as Id[], made: madeBy(method, expected.length) };
        visit([...recent, shape].slice(-LONGEST_CUE), new Map(earlier).set(shape, own));
      }
    };
    const [shape, trigger] = [this.#recent.at(-1), this.latest];
    if (!shape || !trigger || this.isDebugged) return [];
    const earlier = new Map<string, Ids>(this.#sentByShape);
    visit(this.#recent, earlier.set(shape, { slots: trigger.slots, made: madeBy(trigger.method, 0) }));
    return expected;
  }

  /** An object is looked for only among commands of its own world, which keeps a known function in that world. */
  #sourceOf({ kind, value }: Slot, world: World): Source | undefined {
    if (kind === 'context') return world === 'other' ? undefined : 'context';
    const isIt = (id: Id | undefined): boolean => valueAt(id, ['value']) === value;
    for (const [shape, sent] of [...this.#sentByShape].reverse()) {
      if (kind === 'object' && sent.world !== world) continue;
      const slot = isIt(sent.made) ? 'made' : sent.slots.findIndex(isIt);
      if (slot !== -1) return { shape, slot };
    }
    return undefined;
  }
}

function idFrom(source: Source, earlier: Map<string, Ids>, context: Context | undefined): Id | undefined {
  if (source === 'context') return context && { value: context.id };
  const ids = earlier.get(source.shape);
  return source.slot === 'made' ? ids?.made : ids?.slots[source.slot];
}

function madeBy(method: string, step: number): Id | undefined {
  const from = MADE_AT.get(method);
  return from && { step, from };
}

function withIds(method: string, blank: object, ids: (Id | undefined)[]): Read | undefined {
  const holes: Hole[] = [];
  let params = blank;
  for (const [index, { at }] of slotsOf(blank).entries()) {
    const id = ids[index];
    if (id && 'step' in id) holes.push({ to: at, ...id });
    else if (id?.value === undefined) return undefined;
    else params = withValueAt(params, at, id.value);
  }
  return { method, params, holes };
}
