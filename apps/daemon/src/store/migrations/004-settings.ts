export const settings = `
CREATE TABLE session_settings (
  session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  settings TEXT NOT NULL
) STRICT;

CREATE TABLE raw_cdp_state (
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  target_id TEXT NOT NULL,
  state TEXT NOT NULL,
  PRIMARY KEY (session_id, target_id)
) STRICT;
`;
