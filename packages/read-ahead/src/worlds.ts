import type { EventParams } from '@tabhold/protocol/cdp/types';
import { remember } from './remember.ts';

/** `own` is the isolated world that a library keeps for its functions. No script of the page can reach into it. */
export type World = 'main' | 'own' | 'other';

export interface Context {
  id: number;
  uniqueId: string;
  frameId: string | undefined;
  name: string;
  world: World;
}

const LIBRARY_WORLD = /^__(puppeteer|playwright)_utility_world/;
const MOST_CONTEXTS = 1024;

/** The execution contexts of one CDP session, as its client has been told of them. */
export class Worlds {
  readonly #contextById = new Map<number, Context>();
  /** Of the latest command that named one. */
  #frameId: string | undefined;
  /** A CDP session is also told of the worlds of other clients. */
  #ownName: string | undefined;

  hear(method: string, event: string): void {
    const { params } = JSON.parse(event);
    if (method === 'Runtime.executionContextsCleared') this.#contextById.clear();
    else if (method === 'Runtime.executionContextDestroyed') this.#contextById.delete(params.executionContextId);
    else if (method === 'Runtime.executionContextCreated') this.#add(params);
  }

  /** By its id, or by that of an object in it, which V8 makes of an isolate, a context and a counter. */
  find(id: unknown): Context | undefined {
    return this.#contextById.get(Number(typeof id === 'string' ? /^-?\d+\.(\d+)\.\d+$/.exec(id)?.[1] : id));
  }

  used({ frameId, name, world }: Context): void {
    this.#frameId = frameId;
    if (world === 'own') this.#ownName = name;
  }

  /** In the frame that the client is at work in. */
  current(world: World): Context | undefined {
    return [...this.#contextById.values()].findLast(
      (context) =>
        context.frameId === this.#frameId &&
        context.world === world &&
        (world === 'main' || context.name === this.#ownName),
    );
  }

  #add({ context: { id, uniqueId, name, auxData } }: EventParams<'Runtime.executionContextCreated'>): void {
    const world = auxData?.isDefault ? 'main' : LIBRARY_WORLD.test(name) ? 'own' : 'other';
    remember(this.#contextById, id, { id, uniqueId, frameId: auxData?.frameId, name, world }, MOST_CONTEXTS);
  }
}
