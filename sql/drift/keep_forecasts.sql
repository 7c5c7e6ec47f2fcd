WITH expired AS (
    DELETE FROM tgage_store.forecast
    WHERE as_of < %(as_of)s::date - %(kept_days)s::integer
)

INSERT INTO tgage_store.forecast (resident_id, as_of, run_id, risk_1y)
SELECT
    score.resident_id,
    facility.scored_as_of,
    %(run_id)s AS run_id,
    score.risk_1y
FROM tgage_store.facility
INNER JOIN tgage_store.residence ON facility.facility_id = residence.facility_id
INNER JOIN tgage_store.score
    ON residence.resident_id = score.resident_id AND facility.primary_clock = score.clock
WHERE
    facility.scored_as_of = %(as_of)s
    AND score.reason IS NULL
    AND score.risk_1y IS NOT NULL
    AND NOT EXISTS (
        SELECT 1 FROM tgage_store.forecast
        WHERE forecast.resident_id = score.resident_id AND forecast.as_of > %(as_of)s::date - 365
    )
