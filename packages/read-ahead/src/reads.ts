// Which commands only read, and the form in which they run ahead.

import { isContainer, type Path, valueAt, withValueAt } from '@tabhold/protocol/chain/steps';
import { KNOWN_FUNCTIONS } from './known-functions.ts';
import type { Context, World } from './worlds.ts';

/** SHA-256, in hex. */
export type Hash = (text: string) => string;

/** A command with its ids left blank. */
export interface Template {
  method: string;
  params: object;
  world: World;
}

/** An id in a command's params. */
export interface Slot {
  at: Path;
  kind: 'context' | 'object' | 'node';
  value: unknown;
}

/** The page answers it in its turn, as it does a release, and it changes nothing. */
export const BARRIER = { method: 'Runtime.releaseObjectGroup', params: { objectGroup: 'tabhold-barrier' } };

/** With no params but ids. `Page.enable` is Playwright's barrier, and runs ahead only where the domain is on. */
const READING = new Set([
  'DOM.describeNode',
  'DOM.resolveNode',
  'DOM.getContentQuads',
  'DOM.getBoxModel',
  'Page.getLayoutMetrics',
  'Page.enable',
]);
const SCRIPT_KEY = new Map([
  ['Runtime.evaluate', 'expression'],
  ['Runtime.callFunctionOn', 'functionDeclaration'],
]);
const KIND_BY_KEY = new Map<string, Slot['kind']>([
  ['executionContextId', 'context'],
  ['contextId', 'context'],
  ['objectId', 'object'],
  ['backendNodeId', 'node'],
]);
/** Where a result has the id that later commands may name. */
export const MADE_AT = new Map<string, Path>([
  ['Runtime.evaluate', ['result', 'objectId']],
  ['Runtime.callFunctionOn', ['result', 'objectId']],
  ['DOM.resolveNode', ['object', 'objectId']],
  ['DOM.describeNode', ['node', 'backendNodeId']],
]);
const MOST_ARGUMENTS = 16;

/** The first is the one that decides the command's context, if it has one. */
export function slotsOf(params: object): Slot[] {
  const list = valueAt(params, ['arguments']);
  const inArguments = (Array.isArray(list) ? list.slice(0, MOST_ARGUMENTS) : []).map(
    (_, index): Omit<Slot, 'value'> => ({ at: ['arguments', index, 'objectId'], kind: 'object' }),
  );
  return [...[...KIND_BY_KEY].map(([key, kind]) => ({ at: [key], kind })), ...inArguments]
    .map((slot) => ({ ...slot, value: valueAt(params, slot.at) }))
    .filter(({ value }) => value !== undefined && !isContainer(value));
}

export function withoutIds(params: object, slots: Slot[]): object {
  return slots.reduce((blank, { at }) => withValueAt(blank, at, null), params);
}

export function scriptOf({ method, params }: Omit<Template, 'world'>): string | undefined {
  const script = valueAt(params, [SCRIPT_KEY.get(method) ?? '']);
  return typeof script === 'string' ? script : undefined;
}

/** Of a script's whole command, apart from its indentation and the path of the library's file. */
export function fingerprintOf(template: Template, hash: Hash): string | undefined {
  const script = scriptOf(template)?.replace(/\n\/\/# sourceURL=pptr:\S*\n$/, '');
  if (script === undefined) return undefined;
  const params = withValueAt(template.params, [SCRIPT_KEY.get(template.method) ?? ''], script.replace(/^ +/gm, ''));
  return hash(JSON.stringify([template.world, params])).slice(0, 16);
}

export function isRead(template: Template, hash: Hash): boolean {
  const { method, params } = template;
  if (READING.has(method)) return Object.keys(params).every((key) => KIND_BY_KEY.has(key));
  if (method === BARRIER.method) return JSON.stringify(params) === JSON.stringify(BARRIER.params);
  return KNOWN_FUNCTIONS.has(fingerprintOf(template, hash) ?? '');
}

/**
 * A script that runs ahead gives the page no user activation. In the page's own world, where any getter may be the
 * page's, V8 has to prove that it changes nothing. A plain context id could come to mean another world meanwhile.
 */
export function aheadForm({ method, world }: Template, params: object, context: Context | undefined): object {
  if (!SCRIPT_KEY.has(method)) return params;
  const { userGesture: _, executionContextId: __, contextId: ___, ...rest } = params as Record<string, unknown>;
  return { ...rest, uniqueContextId: context?.uniqueId, throwOnSideEffect: world === 'own' ? undefined : true };
}
