-- What must hold of the mirror as a whole before any facility is read.
SELECT
    count(*) AS encounters,
    count(*) FILTER (
        WHERE encounter_id IS NULL OR resident_id IS NULL OR admitted_on IS NULL
    ) AS incomplete_encounters,
    exists(SELECT 1 FROM resident) AS has_residents
FROM encounter
