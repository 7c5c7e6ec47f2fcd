-- The facility stays held, and its scores stale, until a night passes against the new baseline.
WITH accepted AS (
    UPDATE tgage_store.facility
    SET baseline = held_baseline
    WHERE facility_id = %(facility_id)s AND held_baseline IS NOT NULL
    RETURNING facility_id, held_reason
)

INSERT INTO tgage_store.acceptance (facility_id, accepted_by, held_reason, reason)
SELECT
    facility_id,
    %(login)s || ' as ' || session_user AS accepted_by,
    held_reason,
    %(reason)s AS reason
FROM accepted
RETURNING held_reason
