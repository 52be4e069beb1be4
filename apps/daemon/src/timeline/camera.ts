import { isFailure } from '@tabhold/protocol/failures';
import type { Draft } from './entry.ts';
import { Shot } from './shot.ts';
import type { Timeline } from './timeline.ts';

const RETRY_MS = 2000;
const MAX_FILMED_TABS = 4;

/** Keeps pictures of a session's current tab, and of the few that were opened or loaded a page last. */
export class Camera {
  readonly #timer = setInterval(() => this.#aim(), RETRY_MS).unref();
  readonly #shotByTargetId = new Map<string, Shot>();
  /** The tabs that have loaded a page, the latest last. */
  readonly #loaded = new Set<string>();

  constructor(private readonly timeline: Timeline) {
    timeline.on('draft', this.#notice).session.on('tabs', this.#aim);
    this.#aim();
  }

  /** A failure, and a tab's first page, may be gone before the next picture is due. */
  readonly #notice = (draft: Draft): void => {
    const { type, targetId = '', url } = draft;
    if (type === 'navigation' && url !== 'about:blank') {
      const isFirst = !this.#loaded.delete(targetId);
      this.#loaded.add(targetId);
      this.#aim();
      if (isFirst) this.#shotByTargetId.get(targetId)?.hurry();
    }
    if (isFailure(draft)) for (const shot of this.#shotByTargetId.values()) shot.hurry();
  };

  /** Resolves when the pictures that were hurried have had time to come. */
  settled(): Promise<unknown> {
    return Promise.all([...this.#shotByTargetId.values()].map((shot) => shot.hurried));
  }

  stop(): void {
    clearInterval(this.#timer);
    this.timeline.off('draft', this.#notice).session.off('tabs', this.#aim);
    for (const shot of this.#shotByTargetId.values()) shot.cut();
  }

  readonly #aim = (): void => {
    const { session } = this.timeline;
    if (session.browser.state !== 'ready') return;
    for (const targetId of this.#loaded) if (!session.tabs.has(targetId)) this.#loaded.delete(targetId);
    const bound = [...session.tabs.keys()].reverse();
    // The newest tab may be blank yet, or have had its content set without a navigation.
    const ranked = new Set([session.record.currentTab ?? '', bound[0] ?? '', ...[...this.#loaded].reverse(), ...bound]);
    const wanted = [...ranked].filter((targetId) => session.tabs.has(targetId)).slice(0, MAX_FILMED_TABS);
    for (const [targetId, shot] of this.#shotByTargetId) {
      if (!wanted.includes(targetId)) shot.cut();
      if (shot.isCut) this.#shotByTargetId.delete(targetId);
    }
    for (const targetId of wanted) {
      if (this.#shotByTargetId.has(targetId)) continue;
      const keep = (jpeg: string): void =>
        this.timeline.add({ type: 'picture', text: 'the tab', shelf: 'pictures', targetId, jpeg });
      this.#shotByTargetId.set(targetId, new Shot(session, targetId, keep));
    }
  };
}
