-- Each subject's observations in the days up to and including the index date.
SELECT
    subject.ordinality,
    subject.group_number,
    observation.observation_id,
    observation.code,
    observation.observed_at,
    observation.value,
    coalesce(observation.unit, '') AS unit,
    coalesce(observation.status, '') AS status,
    subject.index_date - observation.observed_at::date AS days_ago
FROM subject
INNER JOIN observation
    ON
        subject.resident_id = observation.resident_id
        AND subject.index_date - %(window_days)s::integer + 1 <= observation.observed_at
        AND subject.index_date + 1 > observation.observed_at
WHERE observation.code IS NOT NULL
