import { renameRefs } from '@tabhold/playwright/aria-tree';
import type { Message } from '@tabhold/playwright/internals';
import { type Look, see } from '@tabhold/playwright/looks';
import { aroundAiSnapshots, documentsOf, type ServerPage } from '../internals.ts';
import { WITH_PASSWORDS_MASKED } from './passwords.ts';

const REF_IN_SELECTOR = /(?<=aria-ref=)\w+/g;
const SELECTOR_PARAMS = ['selector', 'source', 'target'];
const MATCHES_NOTHING = 'stale';

/** A call as it reaches the server half, with what it is addressed to. */
export interface PageCall {
  message: Message;
  type: string | undefined;
  page: ServerPage;
}

/** Resolves to the reply, which may hold an error. */
type Dispatch = (message: Message) => Promise<Message>;

interface Snapshotted {
  page: ServerPage;
  /** Playwright's ref by ours, as of the document's latest snapshot. */
  refs: Map<string, string>;
}

/**
 * Playwright numbers refs afresh in each tab, in each connection and in some new documents, so an old `e5` could name
 * a new element. Scripts see numbers that the session never uses twice, and each call has them translated.
 */
export class Refs {
  readonly #byDocument = new Map<object, Snapshotted>();

  constructor(
    private count: number,
    private readonly counted: (count: number) => void,
  ) {}

  concerns(call: PageCall): boolean {
    return isSnapshot(call.message) || namesRefs(call);
  }

  /** `warnings` are for the asker of a look. */
  async answer(call: PageCall, dispatch: Dispatch, warnings: string[] = []): Promise<Message> {
    if (isSnapshot(call.message)) aroundAiSnapshots(call.page, WITH_PASSWORDS_MASKED);
    const reply = await this.#translate(call, dispatch);
    if (!isSnapshot(call.message) || !reply.result) return reply;
    const result = this.#rename(call.page, reply.result);
    const look: Look | undefined = call.message.params.look;
    if (!look) return { ...reply, result };
    const seen = see(call.page, String(result.snapshot), look);
    // Playwright's client half takes nothing but a text.
    return { ...reply, result: { snapshot: JSON.stringify({ ...seen, warnings: [...warnings, ...seen.warnings] }) } };
  }

  async #translate(call: PageCall, dispatch: Dispatch): Promise<Message> {
    const { message, page } = call;
    const documents = [...documentsOf(page).values()];
    const used = new Map<string, string>();
    const translate = (selector: string): string =>
      selector.replace(REF_IN_SELECTOR, (ref) => {
        const found = documents.map((document) => this.#byDocument.get(document)?.refs.get(ref)).find(Boolean);
        used.set(ref, found ?? MATCHES_NOTHING);
        return found ?? MATCHES_NOTHING;
      });
    const params = { ...message.params };
    for (const name of SELECTOR_PARAMS) {
      if (typeof params[name] === 'string') params[name] = translate(params[name]);
    }
    if (Array.isArray(params.mask))
      params.mask = params.mask.map((one: { selector: string }) => ({ ...one, selector: translate(one.selector) }));

    // No element ever comes back under a ref, so Playwright would wait for it in vain.
    for (const [ref, translated] of acceptsNoMatch(call) ? [] : used) {
      // Under the call's own id, so that aborting the call aborts this.
      const probe = { ...message, method: 'queryCount', params: { selector: `aria-ref=${translated}` } };
      const found = translated === MATCHES_NOTHING ? undefined : await dispatch(probe);
      if (found?.error) return found;
      if (found?.result.value > 0) continue;
      const stale = `The ref ${ref} is stale: its element is gone, or is not in this tab's latest snapshot. Take a new snapshot.`;
      return { id: message.id, error: { error: { name: 'Error', message: stale } } };
    }
    const reply = await dispatch({ ...message, params });
    if (!reply.error) return reply;
    const ours = (theirs: string): string => [...used].find(([, translated]) => translated === theirs)?.[0] ?? theirs;
    return JSON.parse(JSON.stringify(reply).replace(/(?<=aria-ref=|getByRef\(')\w+/g, ours));
  }

  #rename(page: ServerPage, result: { snapshot: unknown }): { snapshot: unknown } {
    const documents = documentsOf(page);
    const renamed = new Map<object, { before: Map<string, string>; now: Map<string, string> }>();
    const rename = (theirs: string): string => {
      const document = documentOf(theirs, documents);
      let names = renamed.get(document);
      if (!names) {
        const before = [...(this.#byDocument.get(document)?.refs ?? [])].map(([ours, old]) => [old, ours] as const);
        names = { before: new Map(before), now: new Map() };
        renamed.set(document, names);
      }
      const ours = names.before.get(theirs) ?? `e${++this.count}`;
      names.now.set(ours, theirs);
      return ours;
    };
    const snapshot =
      typeof result.snapshot === 'string'
        ? renameRefs(result.snapshot, rename)
        : JSON.parse(JSON.stringify(result.snapshot), (key, value) => (key === 'ref' ? rename(value) : value));

    for (const [document, { now }] of renamed) this.#byDocument.set(document, { page, refs: now });
    this.#forgetOldDocuments();
    this.counted(this.count);
    return { ...result, snapshot };
  }

  #forgetOldDocuments(): void {
    for (const [document, { page }] of this.#byDocument) {
      if (![...documentsOf(page).values()].includes(document)) this.#byDocument.delete(document);
    }
  }
}

function documentOf(theirs: string, documents: Map<string, object>): object {
  return documents.get(theirs.slice(0, theirs.indexOf('e'))) ?? {};
}

function isSnapshot({ method = '', params }: Message): boolean {
  return method.startsWith('ariaSnapshot') && params.mode === 'ai';
}

function namesRefs({ type, message: { method, params = {} } }: PageCall): boolean {
  if (type !== 'Frame' && method !== 'screenshot') return false;
  const masks = Array.isArray(params.mask) ? params.mask.map((one: { selector: string }) => one.selector) : [];
  return [...SELECTOR_PARAMS.map((name) => params[name]), ...masks].some(
    (selector) => typeof selector === 'string' && selector.includes('aria-ref='),
  );
}

/** Calls to which "there is no such element" is an answer. */
function acceptsNoMatch({ type, message: { method = '', params } }: PageCall): boolean {
  if (method === 'waitForSelector') return params.state === 'hidden' || params.state === 'detached';
  return (
    type !== 'Frame' || /^(queryCount|querySelector(All)?|evalOnSelectorAll|isVisible|isHidden|expect)$/.test(method)
  );
}
