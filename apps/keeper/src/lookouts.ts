import {
  createLookout,
  FOR_LOOKOUT,
  type Lookout,
  type LookoutOrders,
  noteAnswer,
  OVERHEARD,
  SIGHTED,
  type Sighting,
  sight,
} from '@tabhold/broker/lookout';
import type { Attachment, LaneEnd } from './attachments.ts';
import { decode, encode } from './binding.ts';

/** Far more than a timeline keeps. Hours of a chatty page would fill the lane, and its end would lose the rest too. */
const MAX_BACKLOG = 4 * 2 ** 20;
const CHATTER: ReadonlySet<Sighting['kind']> = new Set(['console', 'preview', 'exception', 'request', 'listed']);

interface Post {
  monitor: Attachment;
  lookout: Lookout;
  isLeavingOut?: boolean;
}

/** Runs the lookouts that the broker asks for, so that a tab's requests and console cross the link only in brief. */
export class Lookouts {
  readonly #postByTargetId = new Map<string | undefined, Post>();

  constructor(
    private readonly toDaemon: (lane: LaneEnd, message: string) => void,
    private readonly detach: (session: Attachment) => void,
    private readonly backlog: (lane: LaneEnd) => number,
  ) {}

  /** Without orders, it ends the monitor's lookout. */
  order(monitor: Attachment, orders: LookoutOrders | undefined): void {
    if (!orders || !monitor.top) return this.ended(monitor);
    const { targetId } = monitor.top;
    this.#postByTargetId.set(targetId, { monitor, lookout: { ...createLookout(targetId, orders), skew: 0 } });
    this.#tell(monitor, { kind: 'start' });
  }

  unanswered(monitor: Attachment): string[] {
    return [...(this.#postOf(monitor)?.lookout.unanswered ?? [])];
  }

  /** Whether it is the CDP session that a lookout has for the console, beside its monitor. */
  isConsole(session: Attachment): boolean {
    const monitor = this.#postOf(session)?.monitor;
    return monitor?.lane === session.lane && monitor !== session;
  }

  answered(session: Attachment, method: string): void {
    const post = this.#postOf(session);
    if (post?.monitor.lane === session.lane) noteAnswer(post.lookout, method);
  }

  /** Takes any event. Says whether it need go no further. */
  hear(session: Attachment, method: string, message: string): boolean {
    const post = this.#postOf(session);
    // The broker's own CDP sessions on a tab share a lane.
    const isOwn = post?.monitor.lane === session.lane;
    if (!post || (!isOwn && !OVERHEARD.has(method))) return false;
    const params = (): unknown => JSON.parse(decode(message)).params;
    const sighting = sight(post.lookout, { method, length: message.length, params }, Date.now());
    // The broker does this too, but too late to spare a client, whose copy of each line has to cross as well.
    if (sighting?.kind === 'flood' && this.isConsole(session)) {
      noteAnswer(post.lookout, `${sighting.domain}.disable`);
      this.detach(session);
    }
    if (sighting) this.#report(post, sighting);
    return isOwn && FOR_LOOKOUT.test(method);
  }

  ended(session: Attachment): void {
    if (this.#postOf(session)?.monitor === session) this.#postByTargetId.delete(session.top?.targetId);
  }

  #report(post: Post, sighting: Sighting): void {
    const { monitor, isLeavingOut } = post;
    if (!CHATTER.has(sighting.kind)) return this.#tell(monitor, sighting);
    post.isLeavingOut = this.backlog(monitor.lane) > (isLeavingOut ? MAX_BACKLOG / 2 : MAX_BACKLOG);
    if (!post.isLeavingOut) this.#tell(monitor, sighting);
    else if (!isLeavingOut) this.#tell(monitor, { kind: 'backlog' });
  }

  #postOf({ top }: Attachment): Post | undefined {
    return this.#postByTargetId.get(top?.targetId);
  }

  #tell({ lane, id: sessionId }: Attachment, sighting: Sighting): void {
    this.toDaemon(lane, encode({ method: SIGHTED, params: { ...sighting, time: Date.now() }, sessionId }));
  }
}
