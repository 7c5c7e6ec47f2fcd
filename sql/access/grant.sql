INSERT INTO tgage_store.access_grant (role_name, facility_id, granted_by)
SELECT
    %(role_name)s::text AS role_name,
    wanted.facility_id,
    %(login)s || ' as ' || session_user AS granted_by
FROM unnest(%(facility_ids)s::text[]) AS wanted (facility_id)
ON CONFLICT DO NOTHING
