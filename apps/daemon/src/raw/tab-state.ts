/**
 * What `cdp` calls have set on a CDP session, all of which ends with it. A method is one of three kinds: it leaves
 * nothing there; what it leaves can be set again with the same effect; or it is anything else, new methods included.
 */

import { ADD_SCRIPT, changeOf, type Fields, type Step } from '@tabhold/protocol/cdp/state-commands';

export interface TabState {
  /** The commands that restore it, oldest first, under the key of what each one sets. */
  readonly steps: Record<string, Step>;
  /** The methods whose effect cannot be restored. */
  readonly others: readonly string[];
}

export const NO_STATE: TabState = { steps: {}, others: [] };

/** Paused requests went with the old session, and virtual time cannot be wound back. */
const NEVER_RESTORED = /^(Fetch\.enable|Emulation\.setVirtualTimePolicy)$/;
const RESTORED =
  /\.enable$|^Emulation\.set|^Page\.addScriptToEvaluateOnNewDocument$|^Network\.(setExtraHTTPHeaders|setUserAgentOverride|overrideNetworkState|emulateNetworkConditions(ByRule)?)$/;

/** These read, act once, or change the page or the profile, which outlive a CDP session. */
const STATELESS = [
  /\.(get|can[A-Z]|capture|collect|describe|query|request|resolve|search|take|print|read|load|check)/,
  /\.(close|continue|crash|delete|discard|fail|fulfill|handle|release|remove|reset|step)/,
  /^Page\.(navigate|reload|bringToFront|setDocumentContent|createIsolatedWorld|screencastFrameAck)/,
  /^Runtime\.(evaluate|callFunctionOn|awaitPromise|run|globalLexicalScopeNames|terminateExecution)/,
  /^Input\.(dispatch|insert|synthesize|ime|cancel|emulateTouchFromMouseEvent)/,
  /^Target\.(createTarget|activateTarget|attachTo|detachFrom|dispose)/,
  /^(DOM|DOMStorage)\.|^CSS\.(set|add|create)|^Debugger\.evaluateOnCallFrame$/,
  /^(Network|Storage)\.setCookies?$|^Browser\.(setWindowBounds|setContentsSize|cancelDownload)$/,
];

/** Commands that undo another, besides those that say so by their name. */
const OPPOSITES: Record<string, string> = {
  'Browser.resetPermissions': 'Browser.grantPermissions',
  'Debugger.resume': 'Debugger.pause',
  'Emulation.resetPageScaleFactor': 'Emulation.setPageScaleFactor',
  'Tracing.end': 'Tracing.start',
};

/** The state after a command has succeeded; the same object if it changed nothing. */
export function after(state: TabState, step: Step, result: Fields): TabState {
  const { method, params } = step;
  const change = changeOf(step, result);
  const [domain, name = ''] = method.split('.');
  if (name === 'disable') return without(state, (key) => key.startsWith(`${domain}.`));
  if (change && !change.on && change.setter !== method) return without(state, (key) => key === change.key);
  const undone = OPPOSITES[method] ?? `${domain}.${name.replace(/^stop/, 'start').replace(/^clear/, 'set')}`;
  if (undone !== method) return without(state, (key) => key === undone);
  if (RESTORED.test(method) && !NEVER_RESTORED.test(method)) {
    // Sensors and pressure sources are set one kind at a time.
    const key = /Sensor|Pressure/.test(method) ? `${method} ${params.type ?? params.source}` : (change?.key ?? method);
    // The page's present document has run the script already.
    const again = method === ADD_SCRIPT ? { ...params, runImmediately: undefined } : params;
    // A step that is set again keeps its place, so that a domain is enabled before those that depend on it.
    return { ...state, steps: { ...state.steps, [key]: { method, params: again } } };
  }
  if (STATELESS.some((methods) => methods.test(method)) || state.others.includes(method)) return state;
  return { ...state, others: [...state.others, method] };
}

export function without(state: TabState, isGone: (key: string) => boolean): TabState {
  if (![...Object.keys(state.steps), ...state.others].some(isGone)) return state;
  const steps = Object.entries(state.steps).filter(([key]) => !isGone(key));
  return { steps: Object.fromEntries(steps), others: state.others.filter((method) => !isGone(method)) };
}
