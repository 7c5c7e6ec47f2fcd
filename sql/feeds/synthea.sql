-- Synthea's CSV export. It simulates everyone to its last day, so no death goes unrecorded.
INSERT INTO staged_person BY NAME
SELECT
    file_row,
    id AS resident_id,
    birth_date,
    gender AS sex,
    race,
    death_date,
    greatest(
        (SELECT max(encounters.start) FROM encounters),
        (SELECT left(max(observations.date), 10) FROM observations),
        max(death_date) OVER ()
    ) AS followed_until,
    nullif(concat_ws(' ', first, last), '') AS display_name
FROM patients;

INSERT INTO staged_place
SELECT
    id,
    name,
    state
FROM organizations;

INSERT INTO staged_class VALUES
    ('snf', 'stay'), ('inpatient', 'hospital'), ('emergency', 'emergency');

INSERT INTO staged_visit BY NAME
SELECT
    file_row,
    id AS encounter_id,
    patient AS resident_id,
    organization AS facility_id,
    encounter_class AS class,
    start AS started_on,
    stop AS ended_on
FROM encounters;

-- An observation has no id. One made of who, when and what lets a later file correct its value.
INSERT INTO staged_reading BY NAME
SELECT
    min(file_row) AS file_row,
    md5(concat_ws('|', patient, epoch(date::timestamptz), code)) || '-' || row_number() OVER (
        PARTITION BY patient, date::timestamptz, code ORDER BY min(observations.file_row)
    ) AS observation_id,
    patient AS resident_id,
    [code] AS codes,
    value,
    units AS unit,
    date AS observed_at
FROM observations
GROUP BY patient, date, code, value, units;

INSERT INTO caveat
SELECT
    'Left {} observation(s): the file has them more than once.' AS says,
    count(*) - (SELECT count(*) FROM staged_reading) AS count
FROM observations;

INSERT INTO staged_condition BY NAME
SELECT
    file_row,
    patient AS resident_id,
    code AS icd10,
    start AS recorded_on,
    CASE
        WHEN regexp_matches(system, '(?i)icd-?10') THEN NULL
        WHEN system IS NULL AND looks_like_icd10(code) THEN NULL
        WHEN regexp_full_match(code, '\d{6,18}') THEN 'coded in SNOMED, not ICD-10'
        ELSE 'not coded in ICD-10'
    END AS left_because
FROM conditions;

INSERT INTO staged_drug BY NAME
SELECT
    file_row,
    patient AS resident_id,
    description AS name,
    start AS started_on,
    stop AS stopped_on
FROM medications;
