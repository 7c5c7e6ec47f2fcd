-- A results store of any size, with made-up values. F1 is the largest facility, of about 150.
SELECT setseed(0);

INSERT INTO
    tgage_store.run (
        kind, as_of, backfill, whole_operator, synthetic, primary_clock, models, status
    )
SELECT
    'score' AS kind,
    %(as_of)s::date - nights_ago AS as_of,
    FALSE AS backfill,
    TRUE AS whole_operator,
    TRUE AS synthetic,
    'tgage' AS primary_clock,
    '{"tgage": 1, "phenoage": 2}'::jsonb AS models,
    'succeeded' AS status
FROM generate_series(999, 0, -1) AS nights_ago;

INSERT INTO tgage_store.model (run_id, clock, record, spec, arrays, sha256)
VALUES (1, 'tgage', '{}', '{}', '', ''), (1, 'phenoage', '{}', '{}', '', '');

INSERT INTO
    tgage_store.facility (
        facility_id, checked_run_id, checked_as_of, census_as_of, scored_as_of, primary_clock
    )
SELECT
    'F' || number AS facility_id,
    1000 AS checked_run_id,
    %(as_of)s::date AS checked_as_of,
    %(as_of)s::date AS census_as_of,
    %(as_of)s::date AS scored_as_of,
    'tgage' AS primary_clock
FROM generate_series(1, %(facilities)s) AS number;

INSERT INTO tgage_store.acceptance (facility_id, accepted_by, held_reason, reason)
SELECT
    facility_id,
    'owner' AS accepted_by,
    'the census fell' AS held_reason,
    'a wing closed' AS reason
FROM tgage_store.facility;

-- Half of the residents live in a few large facilities. Nobody's row lies beside a neighbour's.
INSERT INTO tgage_store.residence (resident_id, facility_id, encounter_id, admitted_on, measures)
SELECT
    'R' || number AS resident_id,
    'F' || 1 + floor(
        random() * CASE WHEN mod(number, 2) = 0 THEN %(facilities)s ELSE %(residents)s / 300 END
    ) AS facility_id,
    'E' || number AS encounter_id,
    %(as_of)s::date - 999 AS admitted_on,
    (
        SELECT jsonb_object_agg(measure, (100 * random() + number * 0)::integer)
        FROM jsonb_array_elements_text(%(measures)s::jsonb) AS measure
    ) AS measures
FROM generate_series(1, %(residents)s) AS number;

INSERT INTO
    tgage_store.score (
        resident_id, clock, model_id, input_hash, dates_hash, sex, chronological_age,
        biological_age, age_acceleration, risk_1y, n_measured, basis
    )
SELECT
    residence.resident_id,
    model.clock,
    model.model_id,
    0 AS input_hash,
    0 AS dates_hash,
    CASE WHEN random() < 0.7 THEN 'F' ELSE 'M' END AS sex,
    70 + 25 * random() AS chronological_age,
    70 + 25 * random() AS biological_age,
    10 * random() - 5 AS age_acceleration,
    0.4 * random() AS risk_1y,
    24 AS n_measured,
    'full' AS basis
FROM tgage_store.residence
CROSS JOIN tgage_store.model;

UPDATE tgage_store.score SET biological_age = NULL, reason = 'too few measures'
WHERE random() < 0.05;

INSERT INTO
    tgage_store.score_history (
        run_id, as_of, backfill, facility_id, resident_id, encounter_id, admitted_on, clock,
        model_id, sex, chronological_age, biological_age, age_acceleration, n_measured, basis
    )
SELECT
    1000 AS run_id,
    %(as_of)s::date - 14 * fortnights_ago AS as_of,
    FALSE AS backfill,
    residence.facility_id,
    residence.resident_id,
    residence.encounter_id,
    residence.admitted_on,
    'tgage' AS clock,
    1 AS model_id,
    'F' AS sex,
    85 AS chronological_age,
    80 + 10 * random() AS biological_age,
    10 * random() - 5 AS age_acceleration,
    24 AS n_measured,
    'full' AS basis
FROM generate_series(%(history)s / %(residents)s - 1, 0, -1) AS fortnights_ago
CROSS JOIN
    LATERAL (  -- noqa: ST05
        SELECT * FROM tgage_store.residence
        OFFSET 0 * fortnights_ago
    ) AS residence;

INSERT INTO
    tgage_store.quarantine (
        facility_id, resident_id, observed_on, code, reason, first_seen_on, fingerprint
    )
SELECT
    facility_id,
    resident_id,
    %(as_of)s::date AS observed_on,
    '718-7' AS code,
    'not a number' AS reason,
    %(as_of)s::date AS first_seen_on,
    0 AS fingerprint
FROM tgage_store.residence;

INSERT INTO tgage_store.drivers (resident_id, clock, measures, readings, observed_on, years)
SELECT
    resident_id,
    clock,
    array(SELECT jsonb_array_elements_text(%(measures)s::jsonb)) AS measures,
    array_fill(12.1::real, ARRAY[30]) AS readings,
    array_fill(%(as_of)s::date, ARRAY[30]) AS observed_on,
    array_fill(0.25::real, ARRAY[30]) AS years
FROM tgage_store.score
WHERE reason IS NULL AND clock = 'tgage';

INSERT INTO tgage_store.watch (resident_id, top_band, first_listed_on)
SELECT
    resident_id,
    TRUE AS top_band,
    %(as_of)s::date AS first_listed_on
FROM tgage_store.score
WHERE age_acceleration > 4 AND clock = 'tgage';
