CREATE OR REPLACE VIEW tgage.acceptances AS
SELECT
    facility_id,
    accepted_at,
    accepted_by,
    held_reason,
    reason
FROM tgage_store.acceptance;

COMMENT ON VIEW tgage.acceptances IS 'One row for each time that a held facility was accepted.';
