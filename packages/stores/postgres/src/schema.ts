export const format = 2;

/** The SQLSTATEs that `reins_change` raises. */
export const refusals = { runExists: "RN001", runNotFound: "RN002", runBusy: "RN003", leaseLost: "RN004" } as const;

/** How long a change waits for another session's lock. */
export const lockWaitMs = 5000;

export const nowMs = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/** A call leaves a receipt, from which a repeat after a lost reply gets the first one's result. */
const beginOnce = `
  IF current_setting('synchronous_commit') = 'off' THEN PERFORM set_config('synchronous_commit', 'on', true); END IF;
  INSERT INTO reins_receipts (token) VALUES (_token) ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN RETURN (SELECT result FROM reins_receipts WHERE token = _token); END IF;`;

/** Format 1, without its function. */
const tables = `
CREATE TABLE reins_format (version integer NOT NULL);
INSERT INTO reins_format VALUES (1);

CREATE TABLE reins_runs (
  key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id text NOT NULL UNIQUE, name text NOT NULL, tenant text,
  created_at bigint NOT NULL, updated_at bigint NOT NULL, status text NOT NULL, state text NOT NULL,
  length integer NOT NULL DEFAULT 0, fence integer NOT NULL DEFAULT 1, holder text, expires_at bigint
) WITH (fillfactor = 70);
CREATE INDEX ON reins_runs (created_at);
CREATE INDEX ON reins_runs (status, created_at);
CREATE INDEX ON reins_runs (tenant, created_at) WHERE tenant IS NOT NULL;

CREATE TABLE reins_commits (
  run bigint REFERENCES reins_runs ON DELETE CASCADE, position integer, records text NOT NULL, PRIMARY KEY (run, position)
);
CREATE TABLE reins_blobs (
  run bigint REFERENCES reins_runs ON DELETE CASCADE, hash text, content bytea NOT NULL, PRIMARY KEY (run, hash)
);
CREATE TABLE reins_inbox (
  run bigint REFERENCES reins_runs ON DELETE CASCADE, key text, message bytea NOT NULL,
  arrival bigint GENERATED ALWAYS AS IDENTITY, PRIMARY KEY (run, key)
);
CREATE TABLE reins_receipts (token uuid PRIMARY KEY, result integer, made_at timestamptz NOT NULL DEFAULT now());
CREATE INDEX ON reins_receipts (made_at);`;

/**
 * Every change is one call: no lock is held while the server waits for a client, so a paused worker blocks nobody. A
 * worker of format 1 that is still connected gives no `_due_at`, so its unfinished runs are always due.
 */
const changeFunction = `
CREATE FUNCTION reins_change(
  _token uuid, _action text, _run text, _channel text,
  _name text = NULL, _tenant text = NULL, _created_at bigint = NULL,
  _holder text = NULL, _ttl_ms double precision = NULL, _fence integer = NULL,
  _position integer = NULL, _count integer = 0, _records text = NULL, _hashes text[] = NULL, _contents bytea[] = NULL,
  _status text = NULL, _state text = NULL, _release boolean = false, _key text = NULL, _message bytea = NULL,
  _due_at double precision = 0, _wake_keys text[] = NULL, _owner text = NULL
) RETURNS integer LANGUAGE plpgsql SET lock_timeout = '${lockWaitMs / 1000}s' AS $$
DECLARE
  target reins_runs;
  outcome integer;
  now_ms bigint;
BEGIN
  ${beginOnce}

  IF _action = 'create' THEN
    INSERT INTO reins_runs (id, name, tenant, owner, created_at, updated_at, status, state, holder, expires_at)
    VALUES (_run, _name, _tenant, _owner, _created_at, 0, _status, _state, _holder, ${nowMs} + _ttl_ms)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN RAISE SQLSTATE '${refusals.runExists}'; END IF;
  END IF;

  SELECT * INTO target FROM reins_runs WHERE id = _run FOR NO KEY UPDATE;
  IF NOT FOUND THEN RAISE SQLSTATE '${refusals.runNotFound}'; END IF;
  now_ms := ${nowMs};
  IF _action IN ('acquire', 'remove') AND target.expires_at > now_ms AND target.fence IS DISTINCT FROM _fence THEN
    RAISE SQLSTATE '${refusals.runBusy}';
  END IF;
  IF _action IN ('append', 'renew') AND (target.fence, target.holder) IS DISTINCT FROM (_fence, _holder) THEN
    RAISE SQLSTATE '${refusals.leaseLost}';
  END IF;

  CASE _action
  WHEN 'create', 'append' THEN
    IF target.length IS DISTINCT FROM _position THEN RAISE SQLSTATE '${refusals.leaseLost}'; END IF;
    IF _count > 0 THEN INSERT INTO reins_commits VALUES (target.key, _position, _records); END IF;
    IF _hashes IS NOT NULL THEN
      INSERT INTO reins_blobs SELECT target.key, * FROM unnest(_hashes, _contents) ON CONFLICT DO NOTHING;
    END IF;
    IF _wake_keys IS NOT NULL AND EXISTS (SELECT FROM reins_inbox WHERE run = target.key AND key = ANY (_wake_keys)) THEN
      _due_at := 0;
    END IF;
    UPDATE reins_runs SET length = length + _count, status = coalesce(_status, status), state = coalesce(_state, state),
      updated_at = CASE WHEN _state IS NULL THEN updated_at ELSE now_ms END,
      due_at = CASE WHEN _state IS NULL THEN due_at ELSE _due_at END,
      wake_keys = CASE WHEN _state IS NULL THEN wake_keys ELSE _wake_keys END,
      holder = CASE WHEN NOT _release THEN holder END, expires_at = CASE WHEN NOT _release THEN expires_at END
    WHERE key = target.key;
  WHEN 'acquire' THEN
    outcome := target.fence + 1;
    UPDATE reins_runs SET fence = outcome, holder = _holder, expires_at = now_ms + _ttl_ms WHERE key = target.key;
  WHEN 'renew' THEN
    UPDATE reins_runs SET expires_at = now_ms + _ttl_ms WHERE key = target.key;
  WHEN 'post' THEN
    INSERT INTO reins_inbox VALUES (target.key, _key, _message) ON CONFLICT DO NOTHING;
    outcome := FOUND::integer;
    IF _key = ANY (target.wake_keys) THEN UPDATE reins_runs SET due_at = 0 WHERE key = target.key; END IF;
  WHEN 'remove' THEN
    DELETE FROM reins_runs WHERE key = target.key;
  END CASE;

  IF outcome IS NOT NULL THEN UPDATE reins_receipts SET result = outcome WHERE token = _token; END IF;
  IF _action NOT IN ('acquire', 'renew') THEN PERFORM pg_notify(_channel, ''); END IF;
  -- One call in 256 clears old receipts, faster than they are made.
  IF _token::text LIKE '00%' THEN
    DELETE FROM reins_receipts WHERE token = ANY (ARRAY(
      SELECT token FROM reins_receipts WHERE made_at < now() - interval '1 hour' LIMIT 2048 FOR UPDATE SKIP LOCKED
    ));
  END IF;
  RETURN outcome;
END $$;`;

/** The token is the new version. With no `_value`, it removes. */
const setValueFunction = `
CREATE FUNCTION reins_set_value(_token uuid, _key text, _expected text, _tenant text, _value bytea)
RETURNS integer LANGUAGE plpgsql SET lock_timeout = '${lockWaitMs / 1000}s' AS $$
DECLARE
  outcome integer;
BEGIN
  ${beginOnce}
  IF _value IS NULL THEN
    DELETE FROM reins_values WHERE key = _key AND version = _expected;
  ELSIF _expected IS NULL THEN
    INSERT INTO reins_values VALUES (_key, _tenant, _value, _token::text) ON CONFLICT DO NOTHING;
  ELSE
    UPDATE reins_values SET tenant = _tenant, value = _value, version = _token::text
    WHERE key = _key AND version = _expected;
  END IF;
  outcome := FOUND::integer;
  UPDATE reins_receipts SET result = outcome WHERE token = _token;
  RETURN outcome;
END $$;`;

/** A query uses the index below only if it has these very words. */
export const hasPending = `strpos(state, '"pending":[{') > 0`;

/**
 * From format 1. Like `schema`, it is sent as one message, so it is one transaction. Of workers that send it together,
 * one creates the first table; the rest wait for it, fail on the duplicate and find the schema complete.
 */
export const upgrade = `
CREATE TABLE reins_values (key text COLLATE "C" PRIMARY KEY, tenant text, value bytea NOT NULL, version text NOT NULL);
ALTER TABLE reins_runs ADD COLUMN due_at double precision DEFAULT 0, ADD COLUMN wake_keys text[], ADD COLUMN owner text;
CREATE INDEX ON reins_runs (owner);
CREATE INDEX ON reins_runs (due_at, key) WHERE status IN ('running', 'suspended') AND due_at IS NOT NULL;
CREATE INDEX ON reins_runs (created_at) WHERE ${hasPending};
DROP FUNCTION IF EXISTS reins_change;
${changeFunction}
${setValueFunction}
UPDATE reins_format SET version = ${format};`;

export const schema = tables + upgrade;
