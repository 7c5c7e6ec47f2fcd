-- Those who left, died or began another stay. Their scores go with them.
DELETE FROM tgage_store.residence
WHERE
    residence.resident_id IN (
        SELECT listed.resident_id
        FROM tgage_store.residence AS listed
        INNER JOIN new_facility ON listed.facility_id = new_facility.facility_id
        LEFT JOIN new_residence ON listed.resident_id = new_residence.resident_id
        WHERE new_facility.census_is_sound AND new_residence.resident_id IS NULL
        UNION ALL
        SELECT listed.resident_id
        FROM tgage_store.residence AS listed
        INNER JOIN new_residence ON listed.resident_id = new_residence.resident_id
        WHERE
            listed.facility_id <> new_residence.facility_id
            OR listed.admitted_on <> new_residence.admitted_on
    )
