-- The days on which each of the given feeds has an entry for anyone, in residence or not.
SELECT DISTINCT
    NULL::text AS facility_id,
    feed,
    entered_on
FROM feed_entry
WHERE feed = any(%(feeds)s::text[])
