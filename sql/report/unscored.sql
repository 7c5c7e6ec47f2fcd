SELECT
    facility_id,
    resident_id,
    display_name,
    room,
    reason
FROM tgage.unscored
WHERE facility_id = any(%(facility_ids)s)
ORDER BY reason, display_name, resident_id
