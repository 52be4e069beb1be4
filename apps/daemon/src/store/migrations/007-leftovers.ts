export const leftovers = `
-- What is to be closed in a browser for a session that is not, or no longer, there.
CREATE TABLE leftovers (
  session_id TEXT NOT NULL,
  browser_id TEXT NOT NULL REFERENCES browsers ON DELETE CASCADE,
  context_id TEXT,
  tabs TEXT NOT NULL,
  since INTEGER NOT NULL,
  PRIMARY KEY (session_id, browser_id)
) STRICT;

-- Until its making has succeeded.
ALTER TABLE sessions ADD COLUMN half_made INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tabs ADD COLUMN due TEXT;
`;
