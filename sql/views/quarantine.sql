CREATE OR REPLACE VIEW tgage.quarantine AS
SELECT
    facility_id,
    resident_id,
    observation_id,
    code,
    value,
    unit,
    reason,
    observed_on,
    first_seen_on
FROM tgage_store.quarantine;

COMMENT ON VIEW tgage.quarantine IS
'One row for each observation with a catalogued code that a night could not use.';
