-- A night for some facilities only must not become the reference for all, and a night that
-- published nothing has nothing new to compare.
SELECT
    run.whole_operator AND NOT run.backfill AND EXISTS (
        SELECT 1 FROM tgage_store.facility
        WHERE facility.scored_as_of = run.as_of
    ) AS is_due
FROM tgage_store.run
WHERE run.run_id = %(run_id)s
