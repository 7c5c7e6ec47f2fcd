-- The rows for quarantine. A value that holds both pressures is listed once.
SELECT
    subject_number,
    observation_id,
    observed_at::date AS observed_on,
    left(code, 200) AS code,
    left(written_value, 200) AS value,
    left(nullif(unit, ''), 200) AS unit,
    min(reason) AS reason
FROM reading
WHERE reason IS NOT NULL
GROUP BY subject_number, observation_id, observed_at, code, written_value, unit
