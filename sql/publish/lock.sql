-- The shard's facilities, and those that a resident has moved from. In id order, so that two
-- runs wait for each other and do not deadlock.
SELECT facility.facility_id
FROM tgage_store.facility
WHERE
    facility.facility_id IN (
        SELECT new_facility.facility_id FROM new_facility
        UNION
        SELECT residence.facility_id
        FROM tgage_store.residence
        INNER JOIN new_residence ON residence.resident_id = new_residence.resident_id
    )
ORDER BY facility.facility_id COLLATE "C"
FOR NO KEY UPDATE OF facility
