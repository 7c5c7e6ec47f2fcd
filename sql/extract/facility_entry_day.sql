-- The days on which each feed has an entry for any of a facility's given residents.
SELECT DISTINCT
    given.facility_id,
    feed_entry.feed,
    feed_entry.entered_on
FROM unnest(%(resident_ids)s::text[], %(facility_ids)s::text[]) AS given (resident_id, facility_id)
INNER JOIN feed_entry ON given.resident_id = feed_entry.resident_id
