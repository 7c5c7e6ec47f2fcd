-- From the staged rows to the mirror's relations, whatever the format.
-- The `stored_` tables hold what earlier loads brought of the same residents and facilities.
CREATE TABLE record_span AS
WITH dated AS (
    SELECT
        resident_id,
        started_on::date AS day
    FROM staged_visit
    WHERE left_because IS NULL
    UNION ALL
    SELECT
        resident_id,
        observed_at::timestamptz::date AS day
    FROM staged_reading
    WHERE left_because IS NULL
)

SELECT
    resident_id,
    min(day) AS first_day,
    max(day) AS last_day
FROM dated
GROUP BY resident_id;

-- Someone known to be dead must not stay in residence for want of a date.
CREATE TABLE mirror_resident AS
SELECT
    staged_person.* REPLACE (
        coalesce(
            staged_person.death_date,
            CASE
                WHEN staged_person.is_dead THEN coalesce(
                    stored_resident.death_date, record_span.last_day::text, current_date::text
                )
            END
        ) AS death_date
    )
FROM staged_person
LEFT JOIN record_span ON staged_person.resident_id = record_span.resident_id
LEFT JOIN stored_resident ON staged_person.resident_id = stored_resident.resident_id;

CREATE TABLE mirror_encounter AS
SELECT
    file_row,
    encounter_id,
    resident_id,
    coalesce(facility_id, getvariable('default_facility')) AS facility_id,
    started_on AS admitted_on,
    ended_on AS discharged_on
FROM classed_visit
WHERE kind = 'stay' AND left_because IS NULL AND NOT getvariable('one_stay');

-- A later export may begin later, and must not move the admission. The death ends the stay.
INSERT INTO mirror_encounter BY NAME
SELECT
    staged_person.file_row,
    'record-' || staged_person.resident_id AS encounter_id,
    staged_person.resident_id,
    coalesce(staged_person.home_facility_id, getvariable('default_facility')) AS facility_id,
    least(record_span.first_day::text, stored_encounter.admitted_on) AS admitted_on
FROM staged_person
INNER JOIN record_span ON staged_person.resident_id = record_span.resident_id
LEFT JOIN stored_encounter ON 'record-' || staged_person.resident_id = stored_encounter.encounter_id
WHERE
    getvariable('one_stay')
    -- It would keep someone in residence whose real stays are over.
    AND staged_person.resident_id NOT IN (
        SELECT other.resident_id FROM stored_encounter AS other
        WHERE other.encounter_id <> 'record-' || other.resident_id
    );

-- A load removes no row, so a stay that is withdrawn, or gives way to real ones, lasts no day.
INSERT INTO mirror_encounter BY NAME
SELECT
    *,
    0 AS file_row,
    admitted_on AS discharged_on
FROM stored_encounter
WHERE
    encounter_id NOT IN (
        SELECT mirror_encounter.encounter_id FROM mirror_encounter
        WHERE mirror_encounter.encounter_id IS NOT NULL
    )
    AND (
        encounter_id IN (
            SELECT staged_visit.encounter_id FROM staged_visit
            WHERE staged_visit.left_because IN ('cancelled', 'entered-in-error')
        )
        OR encounter_id IN (SELECT 'record-' || mirror_encounter.resident_id FROM mirror_encounter)
    );

CREATE TABLE mirror_facility AS
SELECT
    row_number() OVER () AS file_row,
    used.facility_id,
    coalesce(staged_place.name, used.facility_id) AS name,
    staged_place.state
FROM (SELECT DISTINCT facility_id FROM mirror_encounter) AS used
LEFT JOIN staged_place ON used.facility_id = staged_place.facility_id
WHERE
    staged_place.name IS NOT NULL
    OR used.facility_id NOT IN (SELECT stored_facility.facility_id FROM stored_facility);

CREATE TABLE mirror_observation AS
WITH chosen AS (
    SELECT
        codes,
        list_filter(codes, LAMBDA code: list_contains(getvariable('known_codes'), code))[1] AS known
    FROM (SELECT DISTINCT codes FROM staged_reading) AS spelled
)

SELECT
    staged_reading.file_row,
    staged_reading.observation_id,
    staged_reading.resident_id,
    staged_reading.value,
    staged_reading.unit,
    staged_reading.observed_at,
    staged_reading.status,
    coalesce(chosen.known, list_any_value(chosen.codes)) AS code,
    chosen.known IS NOT NULL AS is_known
FROM staged_reading
INNER JOIN chosen ON staged_reading.codes = chosen.codes
WHERE staged_reading.left_because IS NULL;

-- A withdrawal often comes without the value, the date or the components that it withdraws.
INSERT INTO mirror_observation BY NAME
SELECT
    stored_observation.*,
    staged_reading.file_row,
    staged_reading.status
FROM stored_observation
INNER JOIN staged_reading
    ON split_part(stored_observation.observation_id, '#', 1) = staged_reading.observation_id
ANTI JOIN mirror_observation
    ON stored_observation.observation_id = mirror_observation.observation_id
WHERE staged_reading.status IN ('entered-in-error', 'cancelled');

-- A correction may also be that there is no value after all.
INSERT INTO mirror_observation BY NAME
SELECT
    stored_observation.* REPLACE (staged_reading.value AS value),
    staged_reading.file_row,
    staged_reading.status
FROM stored_observation
INNER JOIN staged_reading ON stored_observation.observation_id = staged_reading.observation_id
ANTI JOIN mirror_observation
    ON stored_observation.observation_id = mirror_observation.observation_id
WHERE staged_reading.left_because = 'no value';

CREATE TABLE mirror_diagnosis AS
SELECT
    min(file_row) AS file_row,
    resident_id,
    icd10,
    recorded_on
FROM staged_condition
WHERE left_because IS NULL
GROUP BY resident_id, icd10, recorded_on;

CREATE TABLE mirror_medication AS
SELECT
    min(staged_drug.file_row) AS file_row,
    staged_drug.resident_id,
    drug_class.drug_class,
    staged_drug.started_on,
    CASE WHEN count(staged_drug.stopped_on) = count(*) THEN max(staged_drug.stopped_on) END
        AS stopped_on
FROM staged_drug
INNER JOIN drug_class ON staged_drug.name = drug_class.name
WHERE staged_drug.left_because IS NULL
GROUP BY staged_drug.resident_id, drug_class.drug_class, staged_drug.started_on;

CREATE TABLE mirror_transfer AS
SELECT
    min(file_row) AS file_row,
    resident_id,
    kind,
    started_on AS transferred_on
FROM classed_visit
WHERE kind <> 'stay' AND left_because IS NULL
GROUP BY resident_id, kind, started_on;

INSERT INTO caveat VALUES
    (
        'Took {} death(s) with no date as on the day of the last record, or else of this load.',
        (
            SELECT count(*) FROM staged_person
            WHERE is_dead AND death_date IS NULL
        )
    ),
    (
        'Took {} observation(s) whose code the catalogue lacks. `tgage check` lists the commonest.',
        (
            SELECT count(*) FROM mirror_observation
            WHERE NOT is_known
        )
    ),
    (
        'Took {} patient(s) with no stay, who will have no score.',
        (
            SELECT count(*) FROM staged_person
            ANTI JOIN mirror_encounter ON staged_person.resident_id = mirror_encounter.resident_id
            ANTI JOIN stored_encounter ON staged_person.resident_id = stored_encounter.resident_id
        )
    ),
    (
        'Left {} visit(s): neither a long-term stay nor a visit to hospital.',
        (
            SELECT count(*) FROM classed_visit
            WHERE kind IS NULL AND left_because IS NULL
        )
    ),
    (
        'Left {} long-term stay(s): --one-stay takes their place.',
        (
            SELECT count(*) FROM classed_visit
            WHERE kind = 'stay' AND getvariable('one_stay')
        )
    );
