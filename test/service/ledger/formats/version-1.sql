-- A ledger of version 1, as a run left it. It must open for ever: never edit it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE agents (
    agent_id TEXT PRIMARY KEY,
    version TEXT NOT NULL, -- the one registered last
    version_in_force TEXT, -- the guard's, which lags while a new mission waits for a disarm
    tokens REAL, -- left in its escalation budget
    suspension TEXT,
    revision INTEGER NOT NULL DEFAULT 0
  ) STRICT;
INSERT INTO "agents" VALUES('survey','1.0.0','1.0.0',2.00011642402583333932e+00,'by safety-pilot',0);
CREATE TABLE contracts (
    agent_id TEXT NOT NULL,
    version TEXT NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (agent_id, version)
  ) STRICT;
INSERT INTO "contracts" VALUES('survey','1.0.0','{"agent_id":"survey","version":"1.0.0","created_by":"safety@example.com","created_at":"2026-01-10T10:00:00Z","mission":"Photograph the north field.","contract":{"role":"EXECUTOR","escalate_on_uncertainty":0.65,"escalation_budget":{"capacity":3,"refill_per_hour":3},"escalation_timeout_s":120,"suspend_after":{"violations":20,"within_s":300},"allowed_actions":["takeoff","goto","move","route","stop","land","rtl","setpoints"],"allowed_while_another_flies":[],"max_speed_mps":8,"max_climb_rate_mps":3,"max_altitude_above_home_m":40,"min_altitude_above_home_m":1,"max_distance_from_home_m":200,"prohibited_zones":[{"name":"mast","center":[47.3985,8.5456],"radius_m":20},{"name":"road","polygon":[[47.396,8.544],[47.396,8.548],[47.3958,8.548],[47.3958,8.544]]}],"estimator_feeds":true,"on_silence":{"after_s":60,"action":"continue"},"context_fields":["position","velocity","battery","mode","recent_flows"]}}');
CREATE TABLE flows (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    dfid TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    words TEXT NOT NULL, -- what a search reads
    flow TEXT NOT NULL -- JSON
  ) STRICT;
INSERT INTO "flows" VALUES(1,'92bf62ea-6d9a-47bc-8dd3-0d375aed594e','survey',0,2064,'92bf62ea-6d9a-47bc-8dd3-0d375aed594e survey aborted proposal goto agent_suspended suspended: by safety-pilot; a human must restore it limit_exceeded max_altitude_above_home_m: the path reaches 50, and the limit is 40; fly no higher than 40 m above home a wider view ','{"dfid":"92bf62ea-6d9a-47bc-8dd3-0d375aed594e","state":"ABORTED","reasons":[{"code":"agent_suspended","message":"suspended: by safety-pilot; a human must restore it","remedy":"a human must restore it"}],"agent_id":"survey","contract_version":"1.0.0","source":"proposal","proposal":{"mission_context_hash":"3df10fc5cda30d75e645187af730593c9613540aa29d42238e3599c6b4c2c6ee","action":{"type":"goto","north_of_home_m":20,"east_of_home_m":0,"altitude_above_home_m":50},"justification":"A wider view","confidence":0.9,"idempotency_key":"leg-1"},"action":{"type":"goto","north_of_home_m":20,"east_of_home_m":0,"altitude_above_home_m":50},"path":[{"north_of_home_m":0.21,"east_of_home_m":0.21,"altitude_above_home_m":9.97},{"north_of_home_m":20,"east_of_home_m":0,"altitude_above_home_m":50}],"usage":{"max_altitude_above_home_m":1.25,"max_distance_from_home_m":0.1,"min_altitude_above_home_m":0.10031094008756411},"frozen_context":{"stamp_ns":2570476189,"vehicle":{"latitude_deg":47.3977439,"longitude_deg":8.5455968,"north_of_home_m":0.21,"east_of_home_m":0.21,"altitude_above_home_m":9.97,"velocity_north_mps":0.03,"velocity_east_mps":0.03,"velocity_up_mps":0,"heading_deg":359.97,"battery_percent":90,"mode":"Offboard","armed":true,"airborne":true},"home":{"latitude_deg":47.397742,"longitude_deg":8.545594},"guard":{"decision":"proceed","reason":null,"holder":"agent","interruptions":0}},"escalation":{"reasons":[{"code":"limit_exceeded","message":"max_altitude_above_home_m: the path reaches 50, and the limit is 40; fly no higher than 40 m above home","rule":"max_altitude_above_home_m","limit":40,"value":50,"remedy":"fly no higher than 40 m above home"}],"expires_ns":122570476189},"ruling":null,"receipt":null,"opened_ns":2570476189,"changed_ns":2709314834,"opened_at":"2026-12-25T17:12:17.219Z"}');
CREATE TABLE idempotency_keys (
    agent_id TEXT NOT NULL,
    key_sha256 TEXT NOT NULL,
    body_sha256 TEXT NOT NULL,
    dfid TEXT NOT NULL,
    sequence INTEGER NOT NULL, -- counts each agent's keys
    PRIMARY KEY (agent_id, key_sha256)
  ) STRICT;
INSERT INTO "idempotency_keys" VALUES('survey','4ae93aa2354629c20561b3e83abac4af6cc4b774551c26b3802f2c95343a9c9c','32a20a3b27cb93b623f82e97a48457b8080d280f865e85b9bd104c9f065af4f1','92bf62ea-6d9a-47bc-8dd3-0d375aed594e',1);
CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('agent', 'operator')),
    name TEXT NOT NULL,
    created_at TEXT NOT NULL
  ) STRICT;
INSERT INTO "tokens" VALUES('0286a8d8e5a290d072cdfa3526d62983fa85c8e4be1b066a9a5bce8c010cab76','agent','survey','2026-12-25T17:12:03.395Z');
INSERT INTO "tokens" VALUES('accd08b76365c85fa1fc767685e5bd99ee1f7a126f3abc18bcf8b7c91ff54a14','operator','safety-pilot','2026-12-25T17:12:04.085Z');
CREATE INDEX flows_of_agent ON flows (agent_id, sequence);
CREATE INDEX flows_by_age ON flows (is_open, sequence, bytes);
CREATE INDEX keys_by_age ON idempotency_keys (agent_id, sequence);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('flows',1);
COMMIT;
