type Members = Record<string, unknown>;

/** Gives the object that works behind `face` and dispatches its events there, or nothing to leave it to the browser. */
type Maker = (face: EventTarget, address: unknown, options?: never) => object | undefined;

/**
 * Has some instances of a built-in class served by objects of ours. The class stays the browser's, so `instanceof`,
 * subclasses and patches of its prototype work on both kinds.
 */
export function standIn(name: 'WebSocket' | 'EventSource', make: Maker): void {
  const Native = globalThis[name];
  if (!Native) return;
  const workersByFace = new WeakMap<object, Members>();
  const divert = <F extends object>(
    native: F | undefined,
    ours: (worker: Members, face: EventTarget, args: unknown[]) => unknown,
  ): F | undefined =>
    native &&
    new Proxy(native, {
      apply(target, face, args): unknown {
        const worker = workersByFace.get(face);
        return worker ? ours(worker, face, args) : Reflect.apply(target as () => unknown, face, args);
      },
    });

  for (const [key, { get, set, value }] of Object.entries(Object.getOwnPropertyDescriptors(Native.prototype))) {
    if (get) {
      const handlers = key.startsWith('on') ? new Handlers(key.slice(2)) : undefined;
      Object.defineProperty(Native.prototype, key, {
        get: divert(get, (worker, face) => (handlers ? handlers.get(face) : worker[key])),
        set: divert(set, (worker, face, [to]) => (handlers ? handlers.set(face, to) : Reflect.set(worker, key, to))),
      });
    } else if (typeof value === 'function' && key !== 'constructor') {
      const method = divert(value, (worker, _, args) => Reflect.apply(worker[key] as () => unknown, worker, args));
      Object.defineProperty(Native.prototype, key, { value: method });
    }
  }

  const Both = new Proxy(Native, {
    construct(_, args, Class): object {
      const face: EventTarget = Reflect.construct(EventTarget, [], Class);
      const worker = make(face, args[0], args[1] as never);
      if (!worker) return Reflect.construct(Native, args, Class);
      workersByFace.set(face, worker as Members);
      return face;
    },
  });
  Native.prototype.constructor = Both;
  Reflect.set(globalThis, name, Both);
}

/** The values of one property such as `onmessage`. */
class Handlers {
  readonly #byFace = new WeakMap<EventTarget, unknown>();

  constructor(private readonly type: string) {}

  get(face: EventTarget): unknown {
    return this.#byFace.get(face) ?? null;
  }

  set(face: EventTarget, handler: unknown): void {
    const call = (event: Event): void => (this.get(face) as EventListener | null)?.call(face, event);
    if (!this.#byFace.has(face)) face.addEventListener(this.type, call);
    this.#byFace.set(face, typeof handler === 'function' ? handler : null);
  }
}
