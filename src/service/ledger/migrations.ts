// The ledger's tables. Each entry takes a file from one version to the next: add entries, never edit one.

export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE contracts (
    agent_id TEXT NOT NULL,
    version TEXT NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (agent_id, version)
  ) STRICT;

  CREATE TABLE agents (
    agent_id TEXT PRIMARY KEY,
    version TEXT NOT NULL, -- the one registered last
    version_in_force TEXT, -- the guard's, which lags while a new mission waits for a disarm
    tokens REAL, -- left in its escalation budget
    suspension TEXT,
    revision INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('agent', 'operator')),
    name TEXT NOT NULL,
    created_at TEXT NOT NULL
  ) STRICT;

  CREATE TABLE flows (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    dfid TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    words TEXT NOT NULL, -- what a search reads
    flow TEXT NOT NULL -- JSON
  ) STRICT;
  CREATE INDEX flows_of_agent ON flows (agent_id, sequence);
  CREATE INDEX flows_by_age ON flows (is_open, sequence, bytes);

  CREATE TABLE idempotency_keys (
    agent_id TEXT NOT NULL,
    key_sha256 TEXT NOT NULL,
    body_sha256 TEXT NOT NULL,
    dfid TEXT NOT NULL,
    sequence INTEGER NOT NULL, -- counts each agent's keys
    PRIMARY KEY (agent_id, key_sha256)
  ) STRICT;
  CREATE INDEX keys_by_age ON idempotency_keys (agent_id, sequence);
  `,
  // Until now the default was stored as if it had been written out, and a MONITOR's feeds must be.
  `
  ALTER TABLE contracts ADD COLUMN lost_feeds INTEGER NOT NULL DEFAULT 0; -- its own file may give them back
  UPDATE contracts SET lost_feeds = json_extract(entry, '$.contract.estimator_feeds') IS TRUE,
    entry = json_set(entry, '$.contract.estimator_feeds', json('false'))
  WHERE json_extract(entry, '$.contract.role') = 'MONITOR';
  `,
  `
  CREATE TABLE sites (
    version INTEGER PRIMARY KEY,
    set_at TEXT NOT NULL,
    areas TEXT NOT NULL, -- JSON
    is_current INTEGER NOT NULL
  ) STRICT;
  `,
];
