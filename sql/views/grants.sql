CREATE OR REPLACE VIEW tgage.grants AS
SELECT
    access_grant.role_name,
    -- Not named facility_id, so that only those who see every facility see who else may read.
    access_grant.facility_id AS granted_facility,
    access_grant.granted_at,
    access_grant.granted_by
FROM tgage_store.access_grant
INNER JOIN tgage_store.reader ON access_grant.role_name = reader.role_name;

COMMENT ON VIEW tgage.grants IS 'One row for each role and facility that it may read.';
