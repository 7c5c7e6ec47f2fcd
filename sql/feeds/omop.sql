-- The OMOP Common Data Model, 5.4. Concept 0 means that the source's code was not mapped.
DELETE FROM concept
WHERE concept_id = '0';

-- As after a discharge, a death is known for 30 days after the last observation period, for the
-- dead and the living alike, but not past the end of the data.
CREATE TABLE followed AS
SELECT
    person_id,
    least(
        max(observation_period_end_date)::date + 30,
        max(max(observation_period_end_date)) OVER ()::date
    ) AS followed_until
FROM observation_period
WHERE observation_period_end_date IS NOT NULL
GROUP BY person_id;

CREATE TABLE died AS
SELECT
    death.person_id,
    min(death.death_date) AS death_date,
    min(CASE
        WHEN cause.vocabulary_id LIKE 'ICD10%' THEN cause.concept_code
        WHEN cause.concept_id IS NULL AND looks_like_icd10(death.cause_source_value)
            THEN death.cause_source_value
    END) AS death_cause,
    count(death.cause_source_value) > 0 AS has_cause
FROM death
LEFT JOIN concept AS cause ON death.cause_source_concept_id = cause.concept_id
GROUP BY death.person_id;

INSERT INTO staged_person BY NAME
SELECT
    person.file_row,
    person.person_id AS resident_id,
    -- The middle of the year or month is never more than half of it wrong.
    CASE
        WHEN person.year_of_birth IS NULL THEN person.birth_datetime
        WHEN nullif(person.month_of_birth, '0') IS NULL
            THEN coalesce(person.birth_datetime, person.year_of_birth || '-07-01')
        ELSE concat_ws(
            '-',
            person.year_of_birth,
            ltrim(person.month_of_birth, '0'),
            coalesce(nullif(person.day_of_birth, '0'), '15')
        )
    END AS birth_date,
    CASE person.gender_concept_id
        WHEN '8507' THEN 'M' WHEN '8532' THEN 'F' ELSE person.gender_source_value
    END AS sex,
    coalesce(concept.concept_name, person.race_source_value) AS race,
    died.death_date,
    died.death_cause,
    followed.followed_until,
    died.person_id IS NOT NULL AS is_dead,
    nullif(person.care_site_id, '0') AS home_facility_id
FROM person
LEFT JOIN died ON person.person_id = died.person_id
LEFT JOIN followed ON person.person_id = followed.person_id
LEFT JOIN concept ON person.race_concept_id = concept.concept_id;

INSERT INTO caveat VALUES
    (
        'Took {} birth(s) with no day as the middle of the month or year.',
        (
            SELECT count(*) FROM person
            WHERE coalesce(day_of_birth, birth_datetime, '0') = '0'
        )
    ),
    (
        'Left {} cause(s) of death: not coded in ICD-10.',
        (
            SELECT count(*) FROM died
            WHERE has_cause AND death_cause IS NULL
        )
    ),
    (
        'Left {} death(s): the person is not in PERSON.',
        (SELECT count(*) FROM died ANTI JOIN person ON died.person_id = person.person_id)
    );

INSERT INTO staged_place
SELECT
    care_site.care_site_id,
    care_site.care_site_name,
    location.state
FROM care_site
LEFT JOIN location ON care_site.location_id = location.location_id;

INSERT INTO staged_class VALUES
    ('42898160', 'stay'),  -- Non-hospital institution
    ('38004301', 'stay'),  -- Assisted living facility
    ('8615', 'stay'),  -- The same, as a place of service
    ('8676', 'stay'),  -- Nursing facility
    ('8827', 'stay'),  -- Custodial care facility
    ('8863', 'stay'),  -- Skilled nursing facility
    ('9201', 'hospital'),  -- Inpatient visit
    ('8717', 'hospital'),  -- Inpatient hospital
    ('262', 'hospital'),  -- Emergency room, then inpatient
    ('9203', 'emergency'),  -- Emergency room visit
    ('8870', 'emergency');  -- Emergency room, hospital

INSERT INTO staged_visit BY NAME
SELECT
    file_row,
    visit_occurrence_id AS encounter_id,
    person_id AS resident_id,
    nullif(care_site_id, '0') AS facility_id,
    visit_concept_id AS class,
    visit_start_date AS started_on,
    -- The model demands an end. Under "Still patient" it is only the day of the export.
    CASE
        WHEN NOT list_contains([visit_type_concept_id, discharged_to_concept_id], '32220')
            THEN visit_end_date
    END AS ended_on
FROM visit_occurrence;

INSERT INTO staged_reading BY NAME
SELECT
    measurement.file_row,
    measurement.measurement_id AS observation_id,
    measurement.person_id AS resident_id,
    -- A LOINC code is final: the source's name for a urine test may be plain "Glucose".
    CASE
        WHEN standard.vocabulary_id = 'LOINC' THEN [standard.concept_code]
        WHEN source.vocabulary_id = 'LOINC' THEN [source.concept_code]
        ELSE [measurement.measurement_source_value, standard.concept_code]
    END AS codes,
    coalesce(
        CASE measurement.operator_concept_id
            WHEN '4171756' THEN '<' WHEN '4171754' THEN '<='
            WHEN '4172704' THEN '>' WHEN '4171755' THEN '>='
            ELSE ''
        END || measurement.value_as_number,
        measurement.value_source_value
    ) AS value,
    -- The number may have been converted, so each value keeps the unit that goes with it.
    CASE
        WHEN measurement.value_as_number IS NULL
            THEN coalesce(measurement.unit_source_value, ucum.concept_code)
        ELSE coalesce(ucum.concept_code, measurement.unit_source_value)
    END AS unit,
    coalesce(measurement.measurement_datetime, measurement.measurement_date) AS observed_at
FROM measurement
LEFT JOIN concept AS standard ON measurement.measurement_concept_id = standard.concept_id
LEFT JOIN concept AS source ON measurement.measurement_source_concept_id = source.concept_id
LEFT JOIN concept AS ucum ON measurement.unit_concept_id = ucum.concept_id;

-- The standard concept is SNOMED, so ICD-10 survives only in the source's columns.
INSERT INTO staged_condition BY NAME
SELECT
    occurrence.file_row,
    occurrence.person_id AS resident_id,
    coalesce(concept.concept_code, occurrence.condition_source_value) AS icd10,
    occurrence.condition_start_date AS recorded_on,
    CASE
        WHEN concept.vocabulary_id LIKE 'ICD10%' THEN NULL
        WHEN concept.vocabulary_id IS NOT NULL
            THEN 'coded in ' || concept.vocabulary_id || ', not ICD-10'
        WHEN looks_like_icd10(occurrence.condition_source_value) THEN NULL
        ELSE 'not coded in ICD-10'
    END AS left_because
FROM condition_occurrence AS occurrence
LEFT JOIN concept ON occurrence.condition_source_concept_id = concept.concept_id;

INSERT INTO staged_drug BY NAME
SELECT
    exposure.file_row,
    exposure.person_id AS resident_id,
    coalesce(concept.concept_name, exposure.drug_source_value) AS name,
    exposure.drug_exposure_start_date AS started_on,
    exposure.drug_exposure_end_date AS stopped_on
FROM drug_exposure AS exposure
LEFT JOIN concept ON exposure.drug_concept_id = concept.concept_id;
