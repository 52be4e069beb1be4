/** The `operationId` of each route. Generated clients name their methods by these, so none may change. */
export const OPERATION_IDS: Record<string, string> = {
  'GET /v1/daemon': 'getDaemon',
  'POST /v1/daemon/reload': 'reloadDaemon',
  'POST /v1/daemon/stop': 'stopDaemon',
  'GET /v1/status': 'getStatus',
  'GET /v1/events': 'streamEvents',
  'GET /v1/logs': 'streamLogs',
  'GET /v1/dashboard': 'getDashboardUrl',
  'POST /v1/doctor': 'runDoctor',
  'POST /v1/browsers/release': 'releaseBrowsers',
  'GET /v1/openapi.json': 'getOpenApi',
  'GET /metrics': 'getMetrics',

  'GET /v1/sessions': 'listSessions',
  'POST /v1/sessions': 'createSession',
  'POST /v1/sessions/prune': 'pruneSessions',
  'GET /v1/sessions/:session': 'getSession',
  'DELETE /v1/sessions/:session': 'endSession',
  'POST /v1/sessions/:session/reset': 'resetSession',
  'POST /v1/sessions/:session/save': 'saveSession',
  'POST /v1/sessions/:session/load': 'loadSession',
  'POST /v1/sessions/:session/restore': 'restoreSession',
  'POST /v1/sessions/:session/move': 'moveSession',
  'GET /v1/sessions/:session/settings': 'getSettings',
  'PATCH /v1/sessions/:session/settings': 'changeSettings',
  'POST /v1/sessions/:session/playwright': 'getPlaywrightUrl',
  'POST /v1/sessions/:session/devtools': 'getDevToolsUrl',
  'POST /v1/sessions/:session/cdp': 'sendCdp',
  'GET /v1/sessions/:session/timeline': 'streamTimeline',
  'GET /v1/sessions/:session/why': 'explainWaits',

  'GET /v1/sessions/:session/tabs': 'listTabs',
  'POST /v1/sessions/:session/tabs': 'openTab',
  'POST /v1/sessions/:session/tabs/adopt': 'adoptTab',
  'POST /v1/sessions/:session/tabs/select': 'selectTab',
  'POST /v1/sessions/:session/tabs/restore': 'restoreTab',
  'POST /v1/sessions/:session/tabs/close': 'closeTab',

  'POST /v1/sessions/:session/runs': 'startRun',
  'POST /v1/sessions/:session/files': 'sendFile',
  'POST /v1/sessions/:session/snapshot': 'takeSnapshot',
  'POST /v1/sessions/:session/screenshot': 'takeScreenshot',
  'GET /v1/runs': 'listRuns',
  'GET /v1/runs/:run': 'getRun',
  'GET /v1/runs/:run/events': 'followRun',
  'POST /v1/runs/:run/cancel': 'cancelRun',
  'GET /v1/runs/:run/files/:index': 'getRunFile',

  'GET /v1/extension': 'getExtension',
  'POST /v1/extension/pairings': 'createPairing',
  'DELETE /v1/extension/pairings/:id': 'removePairing',
};

const BYTES = { schema: { type: 'string', format: 'binary' } };

/** The answers that no schema of a route describes, by `operationId`. */
export const RAW_ANSWERS: Record<string, object> = {
  getOpenApi: { 'application/json': { schema: { type: 'object' } } },
  getMetrics: { 'text/plain': { schema: { type: 'string' } } },
  getRunFile: { '*/*': BYTES },
  takeScreenshot: { 'image/png': BYTES, 'image/jpeg': BYTES },
};
