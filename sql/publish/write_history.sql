-- A night adds a row where the score has moved since the last one. A backfill is true of its
-- date only, so it adds a row for everyone, unless the same backfill is there already.
INSERT INTO
    tgage_store.score_history (
        run_id, as_of, backfill, facility_id, resident_id, encounter_id, admitted_on, display_name,
        room, clock, model_id, sex, chronological_age, biological_age, age_acceleration, risk_1y,
        risk_2y, risk_3y, n_measured, basis, biological_age_low, biological_age_high, newest_lab_on
    )
SELECT
    %(run_id)s AS run_id,
    %(as_of)s AS as_of,
    %(backfill)s AS backfill,
    residence.facility_id,
    residence.resident_id,
    residence.encounter_id,
    residence.admitted_on,
    residence.display_name,
    residence.room,
    score.clock,
    score.model_id,
    score.sex,
    score.chronological_age,
    score.biological_age,
    score.age_acceleration,
    score.risk_1y,
    score.risk_2y,
    score.risk_3y,
    score.n_measured,
    score.basis,
    score.biological_age_low,
    score.biological_age_high,
    score.newest_lab_on
FROM new_score AS score
INNER JOIN new_residence AS residence ON score.resident_id = residence.resident_id
LEFT JOIN LATERAL (
    SELECT history.*
    FROM tgage_store.score_history AS history
    WHERE
        history.resident_id = score.resident_id
        AND history.clock = score.clock
        AND history.backfill = %(backfill)s
        AND (NOT history.backfill OR history.as_of = %(as_of)s)
    ORDER BY history.history_id DESC
    LIMIT 1
) AS latest ON TRUE
WHERE
    score.reason IS NULL
    AND (
        (latest.model_id, latest.facility_id, latest.admitted_on)
        IS DISTINCT FROM (score.model_id, residence.facility_id, residence.admitted_on)
        OR round(abs(score.biological_age - latest.biological_age)::numeric, 2) >= 0.1
    )
