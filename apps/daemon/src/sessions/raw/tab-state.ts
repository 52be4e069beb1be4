/**
 * What `cdp` calls have set on a CDP session, all of which ends with it. A method is one of three kinds: it leaves
 * nothing there; what it leaves can be set again with the same effect; or it is anything else, new methods included.
 */

export type Params = Record<string, unknown>;

export interface Step {
  method: string;
  params: Params;
}

export interface TabState {
  /** By what each one sets, oldest first. A script's key ends in the identifier that its caller was given. */
  readonly steps: Record<string, Step>;
  /** The methods whose effect cannot be restored. */
  readonly others: readonly string[];
}

export const NO_STATE: TabState = { steps: {}, others: [] };
export const ADD_SCRIPT = 'Page.addScriptToEvaluateOnNewDocument';
export const REMOVE_SCRIPT = 'Page.removeScriptToEvaluateOnNewDocument';

/** Paused requests went with the old session, and virtual time cannot be wound back. */
const NEVER_RESTORED = /^(Fetch\.enable|Emulation\.setVirtualTimePolicy)$/;
const RESTORED =
  /\.enable$|^Emulation\.set|^Network\.(setExtraHTTPHeaders|setUserAgentOverride|overrideNetworkState|emulateNetworkConditions(ByRule)?)$/;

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

/** Besides `stop…` for `start…`, and `clear…` for `set…`. */
const OPPOSITES: Record<string, string> = {
  'Browser.resetPermissions': 'Browser.grantPermissions',
  'Debugger.resume': 'Debugger.pause',
  'Emulation.resetPageScaleFactor': 'Emulation.setPageScaleFactor',
  'Tracing.end': 'Tracing.start',
};

export function scriptKey(identifier: unknown): string {
  return `${ADD_SCRIPT} ${identifier}`;
}

/** The state after a command has succeeded; the same object if it changed nothing. */
export function after(state: TabState, { method, params }: Step, result: Params): TabState {
  if (method === ADD_SCRIPT) {
    // The page's present document has had it.
    return withStep(state, scriptKey(result.identifier), { method, params: { ...params, runImmediately: undefined } });
  }
  const undone = undoneBy(method, params);
  if (undone) {
    const steps = Object.entries(state.steps).filter(([key]) => !undone(key));
    const others = state.others.filter((other) => !undone(other));
    const same = steps.length === Object.keys(state.steps).length && others.length === state.others.length;
    return same ? state : { steps: Object.fromEntries(steps), others };
  }
  if (RESTORED.test(method) && !NEVER_RESTORED.test(method)) {
    // Sensors and pressure sources are set one kind at a time.
    const key = /Sensor|Pressure/.test(method) ? `${method} ${params.type ?? params.source}` : method;
    return withStep(state, key, { method, params });
  }
  if (STATELESS.some((methods) => methods.test(method)) || state.others.includes(method)) return state;
  return { ...state, others: [...state.others, method] };
}

/** A step that is set again keeps its place, so that a domain is enabled before those that depend on it. */
function withStep(state: TabState, key: string, step: Step): TabState {
  return { ...state, steps: { ...state.steps, [key]: step } };
}

function undoneBy(method: string, params: Params): ((key: string) => boolean) | undefined {
  const [domain, name = ''] = method.split('.');
  if (method === REMOVE_SCRIPT) return (key) => key === scriptKey(params.identifier);
  if (name === 'disable') return (key) => key.startsWith(`${domain}.`);
  const setter = OPPOSITES[method] ?? `${domain}.${name.replace(/^stop/, 'start').replace(/^clear/, 'set')}`;
  return setter === method ? undefined : (key) => key === setter;
}
