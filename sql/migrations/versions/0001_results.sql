-- Readers use the views in `tgage`. The tables in `tgage_store` may change between releases.
CREATE SCHEMA IF NOT EXISTS tgage;

CREATE TABLE tgage_store.run (
    run_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('score', 'refit')),
    as_of date NOT NULL,
    backfill boolean NOT NULL,
    whole_operator boolean NOT NULL,
    synthetic boolean NOT NULL,
    primary_clock text NOT NULL,
    models jsonb NOT NULL,
    status text NOT NULL DEFAULT 'running'
    CHECK (status IN ('running', 'succeeded', 'held', 'refused', 'failed')),
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    counts jsonb NOT NULL DEFAULT '{}',
    message text
);

CREATE TABLE tgage_store.shard (
    run_id bigint NOT NULL REFERENCES tgage_store.run ON DELETE CASCADE,
    shard_number integer NOT NULL,
    facility_ids text[] NOT NULL,
    outcome jsonb,
    PRIMARY KEY (run_id, shard_number)
);

-- What one step of a refit hands to the next, which may run on another worker.
CREATE TABLE tgage_store.refit_frame (
    run_id bigint NOT NULL REFERENCES tgage_store.run ON DELETE CASCADE,
    name text NOT NULL,
    parquet bytea NOT NULL,
    PRIMARY KEY (run_id, name)
);

CREATE TABLE tgage_store.model (
    model_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id bigint NOT NULL REFERENCES tgage_store.run,
    clock text NOT NULL,
    backbone text,
    created_at timestamptz NOT NULL DEFAULT now(),
    record jsonb NOT NULL,
    -- NULL but for a starter. A column, so that no view of scores has to unpack the record.
    starter_ages numrange GENERATED ALWAYS AS (
        CASE
            WHEN record -> 'starter' IS NOT NULL THEN numrange(
                (record #> '{starter,ages,0}')::numeric, (record #> '{starter,ages,1}')::numeric
            )
        END
    ) STORED,
    -- json, not jsonb: the checksum covers this exact text.
    spec json NOT NULL,
    arrays bytea NOT NULL,
    sha256 text NOT NULL,
    UNIQUE (run_id, clock)
);

CREATE FUNCTION tgage_store.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = 'a stored model cannot be changed';
END
$$;

CREATE TRIGGER immutable BEFORE UPDATE ON tgage_store.model
FOR EACH ROW EXECUTE FUNCTION tgage_store.refuse_change();

CREATE TABLE tgage_store.gate_verdict (
    model_id bigint PRIMARY KEY REFERENCES tgage_store.model ON DELETE CASCADE,
    objections text[] NOT NULL
);

-- A clock's active model is that of its newest promotion that has not been rolled back.
CREATE TABLE tgage_store.promotion (
    promotion_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    model_id bigint NOT NULL REFERENCES tgage_store.model,
    promoted_at timestamptz NOT NULL DEFAULT now(),
    promoted_by text NOT NULL,
    rolled_back_at timestamptz
);

CREATE VIEW tgage_store.active_model AS
SELECT DISTINCT ON (model.clock)
    model.clock,
    model.model_id,
    promotion.promotion_id
FROM tgage_store.promotion
INNER JOIN tgage_store.model ON promotion.model_id = model.model_id
WHERE promotion.rolled_back_at IS NULL
ORDER BY model.clock ASC, promotion.promotion_id DESC;

CREATE TABLE tgage_store.facility (
    facility_id text PRIMARY KEY,
    name text,
    state text,
    region text,
    -- The last run to reach the facility, whether it passed or was held.
    checked_run_id bigint,
    checked_as_of date,
    census_as_of date,
    -- Kept here and not on each score, so that a night need not rewrite unchanged scores.
    scored_as_of date,
    primary_clock text,
    held_since date,
    held_reason text,
    -- The last accepted night, and the held one that `tgage accept` would put in its place.
    baseline jsonb,
    held_baseline jsonb
);

CREATE TABLE tgage_store.acceptance (
    acceptance_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    facility_id text NOT NULL REFERENCES tgage_store.facility,
    accepted_at timestamptz NOT NULL DEFAULT now(),
    accepted_by text NOT NULL,
    held_reason text NOT NULL,
    reason text NOT NULL
);

-- Keyed by resident alone, so that nobody can be listed in two facilities.
CREATE TABLE tgage_store.residence (
    resident_id text PRIMARY KEY,
    facility_id text NOT NULL REFERENCES tgage_store.facility,
    encounter_id text NOT NULL,
    admitted_on date NOT NULL,
    display_name text,
    room text,
    hospice_from date,
    -- The measures behind the published scores. NULL for a newcomer to a held facility.
    measures jsonb
);
CREATE INDEX ON tgage_store.residence (facility_id);

CREATE TABLE tgage_store.score (
    resident_id text NOT NULL REFERENCES tgage_store.residence ON DELETE CASCADE,
    clock text NOT NULL,
    model_id bigint NOT NULL REFERENCES tgage_store.model,
    input_hash bigint NOT NULL,
    sex text,
    chronological_age double precision,
    biological_age double precision,
    age_acceleration double precision,
    risk_1y double precision,
    risk_2y double precision,
    risk_3y double precision,
    n_measured integer,
    basis text,
    reason text,
    biological_age_low double precision,
    biological_age_high double precision,
    newest_lab_on date,
    dates_hash bigint NOT NULL,
    PRIMARY KEY (resident_id, clock),
    CONSTRAINT scored_or_explained CHECK ((biological_age IS NULL) = (reason IS NOT NULL))
);

-- Parallel arrays: a row for each driver would be dozens of times as many rows to write.
CREATE TABLE tgage_store.drivers (
    resident_id text NOT NULL,
    clock text NOT NULL,
    measures text[] NOT NULL,
    readings real[] NOT NULL,
    observed_on date[] NOT NULL,
    years real[] NOT NULL,
    PRIMARY KEY (resident_id, clock),
    FOREIGN KEY (resident_id, clock) REFERENCES tgage_store.score ON DELETE CASCADE
);

-- The catalogue's words, for the views.
CREATE TABLE tgage_store.label (
    measure text PRIMARY KEY,
    label text NOT NULL,
    unit text
);

CREATE TABLE tgage_store.watch (
    resident_id text PRIMARY KEY REFERENCES tgage_store.residence ON DELETE CASCADE,
    top_band boolean NOT NULL,
    -- NULL unless the rise is more than noise would give.
    rise_30d double precision,
    rise_90d double precision,
    measures_moved text,
    first_listed_on date,
    worse_since date
);

CREATE TABLE tgage_store.score_history (
    history_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id bigint NOT NULL,
    as_of date NOT NULL,
    backfill boolean NOT NULL,
    facility_id text NOT NULL,
    resident_id text NOT NULL,
    encounter_id text NOT NULL,
    admitted_on date NOT NULL,
    display_name text,
    room text,
    clock text NOT NULL,
    model_id bigint NOT NULL REFERENCES tgage_store.model,
    sex text NOT NULL,
    chronological_age double precision NOT NULL,
    biological_age double precision NOT NULL,
    age_acceleration double precision NOT NULL,
    risk_1y double precision,
    risk_2y double precision,
    risk_3y double precision,
    n_measured integer NOT NULL,
    basis text NOT NULL,
    biological_age_low double precision,
    biological_age_high double precision,
    newest_lab_on date
);
CREATE INDEX ON tgage_store.score_history (resident_id, clock, history_id);
CREATE INDEX ON tgage_store.score_history (facility_id, as_of);

CREATE TABLE tgage_store.quarantine (
    facility_id text NOT NULL,
    resident_id text NOT NULL,
    observation_id text,
    observed_on date NOT NULL,
    code text NOT NULL,
    value text,
    unit text,
    reason text NOT NULL,
    first_seen_on date NOT NULL,
    -- A hash of the row: a site's observation ids may be missing or repeated.
    fingerprint bigint NOT NULL,
    PRIMARY KEY (resident_id, fingerprint)
);
CREATE INDEX ON tgage_store.quarantine (facility_id);
