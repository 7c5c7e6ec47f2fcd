WITH expired AS (
    DELETE FROM tgage_store.forecast
    WHERE as_of < %(as_of)s::date - %(kept_days)s::integer
),

-- EXCEPT, because NOT EXISTS may be planned to scan an empty table again for each row it gains.
due AS (
    SELECT resident_id FROM tgage_store.residence
    EXCEPT
    SELECT resident_id FROM tgage_store.forecast
    WHERE as_of > %(as_of)s::date - 365
)

INSERT INTO tgage_store.forecast (resident_id, as_of, run_id, risk_1y)
SELECT
    score.resident_id,
    facility.scored_as_of,
    %(run_id)s AS run_id,
    score.risk_1y
FROM due
INNER JOIN tgage_store.residence ON due.resident_id = residence.resident_id
INNER JOIN tgage_store.facility ON residence.facility_id = facility.facility_id
INNER JOIN tgage_store.score
    ON residence.resident_id = score.resident_id AND facility.primary_clock = score.clock
WHERE
    facility.scored_as_of = %(as_of)s
    AND score.reason IS NULL
    AND score.risk_1y IS NOT NULL
