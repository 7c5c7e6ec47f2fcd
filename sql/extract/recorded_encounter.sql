-- Where the given residents have any encounter at all. A leaver has one; a lost row has none.
SELECT DISTINCT
    facility_id,
    resident_id
FROM known_encounter
WHERE resident_id = any(%(resident_ids)s::text[])
