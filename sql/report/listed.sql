SELECT
    resident_id,
    hospice,
    is_new,
    top_band,
    rise_30d,
    rise_90d,
    measures_moved,
    first_listed_on
FROM tgage.watchlist
WHERE facility_id = any(%(facility_ids)s)
