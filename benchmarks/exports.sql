-- DuckDB. Writes a synthetic mirror out again as a spreadsheet, and as Synthea, OMOP and FHIR do.
-- sqlfluff:dialect:duckdb
-- noqa: disable=LT01,LT09,RF05,RF06,ST07
CREATE TABLE person AS
SELECT *, row_number() OVER (ORDER BY resident_id) AS number FROM 'mirror/resident.parquet';

CREATE TABLE stay AS
SELECT *, row_number() OVER (ORDER BY encounter_id) AS number FROM 'mirror/encounter.parquet';

CREATE TABLE reading AS
SELECT *, row_number() OVER (ORDER BY observation_id) AS number
FROM 'mirror/observation.parquet'
WHERE status = 'final' AND try_cast(value AS double) IS NOT NULL;

COPY (
    SELECT
        resident_id, birth_date, sex, observed_at::date AS "Date",
        max(value) FILTER (code = '8867-4') AS "Pulse",
        max(value) FILTER (code = '8480-6') AS "Systolic",
        max(value) FILTER (code = '8462-4') AS "Diastolic",
        max(value) FILTER (code = '39156-5') AS "BMI"
    FROM reading INNER JOIN person USING (resident_id)
    WHERE code IN ('8867-4', '8480-6', '8462-4', '39156-5')
    GROUP BY ALL
) TO 'table/visits.csv';

COPY (
    SELECT resident_id AS id, birth_date AS birthdate, death_date AS deathdate, sex AS gender
    FROM person
) TO 'synthea/patients.csv';

COPY (
    SELECT
        encounter_id AS id, admitted_on AS start, discharged_on AS stop, resident_id AS patient,
        'snf' AS encounterclass
    FROM stay
) TO 'synthea/encounters.csv';

COPY (
    SELECT observed_at AS date, resident_id AS patient, code, value, unit AS units FROM reading
) TO 'synthea/observations.csv';

COPY (
    SELECT
        number AS person_id, if(upper(sex[1]) = 'F', 8532, 8507) AS gender_concept_id,
        year(birth_date) AS year_of_birth
    FROM person
) TO 'omop/person.csv';

COPY (
    SELECT
        stay.number AS visit_occurrence_id, person.number AS person_id, 8615 AS visit_concept_id,
        admitted_on AS visit_start_date, discharged_on AS visit_end_date
    FROM stay INNER JOIN person USING (resident_id)
) TO 'omop/visit_occurrence.csv';

COPY (
    SELECT
        reading.number AS measurement_id, person.number AS person_id, 0 AS measurement_concept_id,
        observed_at::date AS measurement_date, value AS value_as_number,
        unit AS unit_source_value, code AS measurement_source_value
    FROM reading INNER JOIN person USING (resident_id)
) TO 'omop/measurement.csv';

COPY (
    SELECT
        'Patient' AS "resourceType", resident_id AS id, birth_date AS "birthDate",
        if(upper(sex[1]) = 'F', 'female', 'male') AS gender
    FROM person
) TO 'fhir/Patient.ndjson';

COPY (
    SELECT
        'Encounter' AS "resourceType", encounter_id AS id,
        if(discharged_on IS NULL, 'in-progress', 'finished') AS status,
        {'code': 'NONAC'} AS class, {'reference': 'Patient/' || resident_id} AS subject,
        {'start': admitted_on, 'end': discharged_on} AS period
    FROM stay
) TO 'fhir/Encounter.ndjson';

COPY (
    SELECT
        'Observation' AS "resourceType", observation_id AS id, status,
        {'coding': [{'system': 'http://loinc.org', 'code': code}]} AS code,
        {'reference': 'Patient/' || resident_id} AS subject,
        strftime(observed_at, '%Y-%m-%dT%H:%M:%SZ') AS "effectiveDateTime",
        {'value': value::double, 'unit': unit} AS "valueQuantity"
    FROM reading
) TO 'fhir/Observation.ndjson';
