-- A later run knows better, both of its facilities and of where their residents now live.
WITH superseded AS (
    SELECT facility_id
    FROM tgage_store.facility
    WHERE (checked_as_of, checked_run_id) > (%(as_of)s, %(run_id)s)
),

skipped_residents AS (
    DELETE FROM new_residence
    WHERE
        new_residence.facility_id IN (SELECT superseded.facility_id FROM superseded)
        OR new_residence.resident_id IN (
            SELECT residence.resident_id
            FROM tgage_store.residence
            INNER JOIN superseded ON residence.facility_id = superseded.facility_id
        )
)

DELETE FROM new_facility
WHERE new_facility.facility_id IN (SELECT superseded.facility_id FROM superseded)
RETURNING new_facility.facility_id
