-- Only new and renamed facilities are written, so this waits for no run that is publishing.
INSERT INTO tgage_store.facility (facility_id, name, state, region)
SELECT
    listed.facility_id,
    listed.name,
    listed.state,
    listed.region
FROM
    unnest(
        %(facility_id)s::text[], %(name)s::text[], %(state)s::text[], %(region)s::text[]
    ) AS listed (facility_id, name, state, region)
LEFT JOIN tgage_store.facility AS old ON listed.facility_id = old.facility_id
WHERE
    old.facility_id IS NULL
    OR (old.name, old.state, old.region) IS DISTINCT FROM (listed.name, listed.state, listed.region)
ORDER BY listed.facility_id COLLATE "C"
ON CONFLICT (facility_id) DO UPDATE SET
    name = excluded.name,
    state = excluded.state,
    region = excluded.region
