-- What a shard has to publish, copied here before any lock is taken.
CREATE TEMPORARY TABLE new_facility (
    facility_id text PRIMARY KEY,
    held_reason text,
    census_is_sound boolean NOT NULL,
    baseline jsonb NOT NULL
) ON COMMIT DROP;

CREATE TEMPORARY TABLE new_residence (LIKE tgage_store.residence) ON COMMIT DROP;

CREATE TEMPORARY TABLE new_score (LIKE tgage_store.score) ON COMMIT DROP;

CREATE TEMPORARY TABLE new_watch (LIKE tgage_store.watch) ON COMMIT DROP;

CREATE TEMPORARY TABLE new_quarantine (LIKE tgage_store.quarantine) ON COMMIT DROP;
