-- Who has a stay that is not over, and where. `residence` settles who is really in residence.
SELECT DISTINCT
    facility_id,
    resident_id
FROM known_encounter
WHERE
    discharged_on IS NULL
    AND (%(facility_ids)s::text[] IS NULL OR facility_id = any(%(facility_ids)s::text[]))
