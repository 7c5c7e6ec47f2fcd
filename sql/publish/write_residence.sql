-- A held facility stages no measures, so those behind its dated scores stay.
INSERT INTO tgage_store.residence
SELECT new_residence.*
FROM new_residence
LEFT JOIN tgage_store.residence AS old ON new_residence.resident_id = old.resident_id
WHERE
    (old.encounter_id, old.display_name, old.room, old.hospice_from, old.measures)
    IS DISTINCT FROM (
        new_residence.encounter_id,
        new_residence.display_name,
        new_residence.room,
        new_residence.hospice_from,
        coalesce(new_residence.measures, old.measures)
    )
ON CONFLICT (resident_id) DO UPDATE SET
    facility_id = excluded.facility_id,
    encounter_id = excluded.encounter_id,
    admitted_on = excluded.admitted_on,
    display_name = excluded.display_name,
    room = excluded.room,
    hospice_from = excluded.hospice_from,
    measures = coalesce(excluded.measures, residence.measures)
