-- The barrier keeps a reader's functions and casts from rows that are not theirs. OFFSET 0 keeps
-- out plain comparisons too, whose matches EXPLAIN ANALYZE would count.
CREATE OR REPLACE VIEW %(view)s WITH (security_barrier) AS
SELECT %(columns)s
-- current_user would pass on its own collation, which the indexes do not have.
FROM
    unnest(
        tgage_store.visible_facilities(current_user COLLATE "default")
    ) AS visible (facility_id)
CROSS JOIN
    LATERAL (  -- noqa: ST05
        SELECT * FROM %(unguarded)s AS whole
        WHERE whole.facility_id = visible.facility_id
        OFFSET 0
    ) AS own
UNION ALL
-- A row with no facility is about the whole operator.
(
    SELECT * FROM %(unguarded)s
    WHERE facility_id IS NULL AND (SELECT tgage_store.sees_all(current_user))
    OFFSET 0
)
