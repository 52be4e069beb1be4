export const pairings = `
CREATE TABLE pairings (
  id TEXT PRIMARY KEY,
  install_id TEXT NOT NULL UNIQUE,
  secret TEXT NOT NULL,
  product TEXT NOT NULL,
  extension_version TEXT NOT NULL,
  paired_at INTEGER NOT NULL
) STRICT;
`;
