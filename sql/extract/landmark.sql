-- The occasions of training: some days into each stay and, if wanted, each anniversary of that.
WITH span AS (
    SELECT
        resident_id,
        stay_started_on,
        stay_started_on + %(landmark_days)s::integer AS first_date,
        max(coalesce(discharged_on, %(as_of)s)) AS last_date
    FROM stay
    GROUP BY resident_id, stay_started_on
)

SELECT
    span.resident_id,
    (span.first_date + make_interval(years => anniversary))::date AS index_date,
    span.stay_started_on
FROM span
CROSS JOIN LATERAL generate_series(
    0, least((span.last_date - span.first_date) / 365, %(anniversaries)s::integer)
) AS anniversary
