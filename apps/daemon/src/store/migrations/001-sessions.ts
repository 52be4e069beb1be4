export const sessions = `
CREATE TABLE browsers (
  id TEXT PRIMARY KEY,
  source TEXT NOT NULL,
  identity TEXT,
  gone_cause TEXT
) STRICT;

CREATE TABLE link_memory (
  browser_id TEXT NOT NULL REFERENCES browsers ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (browser_id, key)
) STRICT;

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  name TEXT UNIQUE,
  secret TEXT NOT NULL UNIQUE,
  browser_id TEXT NOT NULL REFERENCES browsers,
  options TEXT NOT NULL,
  context_id TEXT,
  current_tab TEXT,
  port INTEGER,
  created_at INTEGER NOT NULL,
  used_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tabs (
  target_id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  opened INTEGER NOT NULL,
  url TEXT NOT NULL,
  title TEXT NOT NULL
) STRICT;
CREATE INDEX tabs_by_session ON tabs (session_id);

CREATE TABLE events (
  seq INTEGER PRIMARY KEY,
  body TEXT NOT NULL
) STRICT;
`;
