-- The encounters as they were known on the run's date: a later discharge has not happened yet.
SELECT
    encounter_id,
    resident_id,
    -- Someone in residence must be accounted for even where the feed omits the building.
    coalesce(facility_id, '(none)') AS facility_id,
    admitted_on,
    room,
    CASE
        WHEN discharged_on <= %(as_of)s THEN greatest(discharged_on, admitted_on)
    END AS discharged_on,
    CASE WHEN hospice_from <= %(as_of)s THEN hospice_from END AS hospice_from
FROM encounter
WHERE admitted_on <= %(as_of)s AND encounter_id IS NOT NULL AND resident_id IS NOT NULL
