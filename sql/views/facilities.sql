CREATE OR REPLACE VIEW tgage.facilities AS
SELECT
    facility_id,
    name,
    state,
    region,
    scored_as_of AS last_published,
    held_since,
    coalesce(checked_as_of - held_since + 1, 0) AS days_held,
    held_reason
FROM tgage_store.facility;

COMMENT ON VIEW tgage.facilities IS 'One row for each facility.';
