INSERT INTO tgage_store.label (measure, label, unit)
SELECT
    given.measure,
    given.label,
    nullif(given.unit, '') AS unit
FROM
    unnest(
        %(measures)s::text[], %(labels)s::text[], %(units)s::text[]
    ) AS given (measure, label, unit)
LEFT JOIN tgage_store.label AS old ON given.measure = old.measure
WHERE (old.label, old.unit) IS DISTINCT FROM (given.label, nullif(given.unit, ''))
ON CONFLICT (measure) DO UPDATE SET label = excluded.label, unit = excluded.unit
