export const runs = `
CREATE TABLE runs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  key TEXT,
  request_id TEXT UNIQUE,
  status TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  duration_ms INTEGER,
  size INTEGER NOT NULL DEFAULT 0,
  error TEXT,
  script TEXT,
  result TEXT
) STRICT;
CREATE INDEX runs_by_session ON runs (session_id, seq);

-- A key outlives its run, so that it is still refused after the result is pruned.
CREATE TABLE run_keys (
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  key TEXT NOT NULL,
  code_hash TEXT NOT NULL,
  run_id TEXT NOT NULL,
  PRIMARY KEY (session_id, key)
) STRICT, WITHOUT ROWID;

-- A row whose executor does not answer means that the session's state was lost, and that no run has said so yet.
CREATE TABLE executors (
  session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  socket TEXT NOT NULL,
  lost_cause TEXT
) STRICT;
`;
