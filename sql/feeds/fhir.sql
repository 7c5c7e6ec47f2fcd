-- FHIR R4, from `resource`: the latest version of each, with its type, id and JSON body.
-- Bundles point at their entries by URL, and transactions by identifier.
CREATE TABLE alias AS
WITH spelled AS (
    SELECT
        id,
        unnest(list_append(
            list_transform(
                from_json(body ->> 'identifier', '[{"system": "text", "value": "text"}]'),
                LAMBDA one: type || '?identifier=' || one.system || '|' || one.value
            ),
            full_url
        )) AS reference
    FROM resource
    WHERE type IN ('Patient', 'Organization', 'Medication')
)

SELECT
    reference,
    min(id) AS id
FROM spelled
GROUP BY reference
HAVING count(DISTINCT id) = 1;

CREATE MACRO id_in(pointer, wanted) AS coalesce(
    (
        SELECT alias.id FROM alias
        WHERE alias.reference = pointer
    ),
    nullif(regexp_extract(pointer, '(?:^|/)' || wanted || '/([^/]+)(?:/_history/.*)?$', 1), '')
);

-- FHIR allows a year or a month alone. Its middle is never more than half of it wrong.
CREATE MACRO whole_date(written) AS CASE
    WHEN regexp_full_match(written, '\d{4}') THEN written || '-07-01'
    WHEN regexp_full_match(written, '\d{4}-\d\d') THEN written || '-15'
    ELSE written
END;

CREATE MACRO codings(concept) AS coalesce(
    from_json(concept ->> 'coding', '[{"system": "text", "code": "text", "display": "text"}]'),
    []
);

CREATE MACRO codes_in(concept, pattern) AS list_transform(
    list_filter(codings(concept), LAMBDA one: regexp_matches(coalesce(one.system, ''), pattern)),
    LAMBDA one: one.code
);

CREATE MACRO names_of(concept) AS list_prepend(
    concept ->> 'text', list_transform(codings(concept), LAMBDA one: one.display)
);

INSERT INTO staged_person BY NAME
WITH patient AS (
    SELECT
        *,
        list_filter(
            json_extract(body, '$.extension[*]'), LAMBDA one: (one ->> 'url') LIKE '%/us-core-race'
        )[1] AS race,
        list_filter(
            json_extract(body, '$.extension[*]'),
            LAMBDA one: (one ->> 'url') LIKE '%/us-core-birthsex'
        )[1] ->> 'valueCode' AS birth_sex,
        coalesce(
            list_filter(
                json_extract(body, '$.name[*]'), LAMBDA one: (one ->> 'use') = 'official'
            )[1],
            json_extract(body, '$.name[0]')
        ) AS name
    FROM resource
    WHERE type = 'Patient'
)

SELECT
    file_row,
    id AS resident_id,
    whole_date(body ->> 'birthDate') AS birth_date,
    -- `gender` is administrative, and the clock's reference risks go by sex.
    CASE WHEN birth_sex IN ('F', 'M') THEN birth_sex ELSE body ->> 'gender' END AS sex,
    (race ->> '$.extension[*].valueCoding.display')[1] AS race,
    whole_date(body ->> 'deceasedDateTime') AS death_date,
    (body ->> 'deceasedBoolean') = 'true' AS is_dead,
    coalesce(
        nullif(concat_ws(' ', name ->> '$.given[0]', name ->> 'family'), ''), name ->> 'text'
    ) AS display_name,
    id_in(body ->> '$.managingOrganization.reference', 'Organization') AS home_facility_id
FROM patient;

INSERT INTO staged_place
SELECT
    id,
    nullif(trim(body ->> 'name'), '') AS name,
    body ->> '$.address[0].state' AS state
FROM resource
WHERE type = 'Organization';

INSERT INTO staged_class VALUES
    ('NONAC', 'stay'),  -- Inpatient, non-acute
    ('SNF', 'stay'),
    ('IMP', 'hospital'),
    ('ACUTE', 'hospital'),
    ('EMER', 'emergency');

INSERT INTO staged_visit BY NAME
SELECT
    file_row,
    id AS encounter_id,
    id_in(body ->> '$.subject.reference', 'Patient') AS resident_id,
    id_in(body ->> '$.serviceProvider.reference', 'Organization') AS facility_id,
    body ->> '$.class.code' AS class,
    whole_date(body ->> '$.period.start') AS started_on,
    whole_date(coalesce(
        body ->> '$.period.end',
        CASE WHEN (body ->> 'status') = 'finished' THEN body ->> '$.period.start' END
    )) AS ended_on,
    CASE
        WHEN (body ->> 'status') IN ('planned', 'cancelled', 'entered-in-error')
            THEN body ->> 'status'
    END AS left_because
FROM resource
WHERE type = 'Encounter';

-- An observation and each of its components is a reading. A panel with no value of its own is not.
INSERT INTO staged_reading BY NAME
WITH observation AS (
    SELECT
        file_row,
        id,
        from_json(body, '{
            "status": "text", "subject": {"reference": "text"}, "issued": "text",
            "effectiveDateTime": "text", "effectiveInstant": "text",
            "effectivePeriod": {"start": "text"}, "component": ["json"]
        }') AS own,
        body
    FROM resource
    WHERE type = 'Observation'
),

part AS (
    SELECT
        file_row,
        id,
        own.status,
        own.subject.reference AS subject,
        coalesce(
            own.effectiveDateTime, own.effectiveInstant, own.effectivePeriod.start, own.issued
        ) AS observed_at,
        own.component IS NOT NULL AS is_panel,
        unnest(range(coalesce(len(own.component), 0) + 1)) AS number,
        from_json(unnest(list_prepend(body, own.component)), '{
            "code": "json", "valueString": "text", "valueInteger": "text",
            "valueCodeableConcept": "json",
            "valueQuantity": {
                "value": "text", "comparator": "text", "unit": "text", "code": "text",
                "system": "text"
            }
        }') AS said
    FROM observation
),

valued AS (
    SELECT
        *,
        said.valueQuantity AS quantity,
        codes_in(said.code, 'loinc|113883\.6\.1$') AS loinc,
        coalesce(
            coalesce(said.valueQuantity.comparator, '') || said.valueQuantity.value,
            said.valueString,
            said.valueInteger,
            list_any_value(names_of(said.valueCodeableConcept))
        ) AS value
    FROM part
)

SELECT
    file_row,
    CASE WHEN number = 0 THEN id ELSE id || '#' || number END AS observation_id,
    id_in(subject, 'Patient') AS resident_id,
    -- A LOINC code is final: the name of a urine test may be plain "Glucose".
    CASE
        WHEN len(loinc) > 0 THEN loinc ELSE codes_in(said.code, '') || names_of(said.code)
    END AS codes,
    value,
    CASE
        WHEN quantity.system LIKE '%unitsofmeasure%' THEN coalesce(quantity.code, quantity.unit)
        ELSE coalesce(quantity.unit, quantity.code)
    END AS unit,
    CASE WHEN NOT regexp_full_match(observed_at, '\d{4}(-\d\d)?') THEN observed_at END
        AS observed_at,
    status
FROM valued
WHERE number > 0 OR value IS NOT NULL OR NOT is_panel;

INSERT INTO staged_condition BY NAME
WITH coded AS (
    SELECT
        *,
        codes_in(json_extract(body, 'code'), '(?i)icd-?10|113883\.6\.(90|3)$') AS icd10s,
        body ->> '$.verificationStatus.coding[0].code' AS verification
    FROM resource
    WHERE type = 'Condition'
)

SELECT
    file_row,
    id_in(body ->> '$.subject.reference', 'Patient') AS resident_id,
    icd10s[1] AS icd10,
    whole_date(coalesce(
        body ->> 'recordedDate', body ->> 'onsetDateTime', body ->> '$.onsetPeriod.start'
    )) AS recorded_on,
    CASE
        WHEN verification IN ('refuted', 'entered-in-error', 'differential') THEN verification
        WHEN len(icd10s) > 0 THEN NULL
        WHEN len(codes_in(json_extract(body, 'code'), 'snomed')) > 0
            THEN 'coded in SNOMED, not ICD-10'
        ELSE 'not coded in ICD-10'
    END AS left_because
FROM coded;

CREATE TABLE prescription AS
SELECT
    file_row,
    id_in(body ->> '$.subject.reference', 'Patient') AS resident_id,
    id_in(body ->> '$.medicationReference.reference', 'Medication') AS medication_id,
    names_of(json_extract(body, 'medicationCodeableConcept'))
    || [body ->> '$.medicationReference.display']
    || flatten(
        list_transform(json_extract(body, '$.contained[*].code'), LAMBDA one: names_of(one))
    ) AS names,
    whole_date(coalesce(
        body ->> '$.effectivePeriod.start',
        body ->> 'effectiveDateTime',
        body ->> '$.dosageInstruction[0].timing.repeat.boundsPeriod.start',
        body ->> 'authoredOn',
        body ->> 'dateAsserted'
    )) AS started_on,
    whole_date(coalesce(
        body ->> '$.effectivePeriod.end',
        body ->> '$.dosageInstruction[#-1].timing.repeat.boundsPeriod.end'
    )) AS stopped_on,
    (body ->> 'status') IN ('stopped', 'completed') AS is_over,
    CASE
        WHEN (body ->> 'doNotPerform') = 'true' THEN 'an order not to give it'
        WHEN (body ->> 'status') IN ('entered-in-error', 'cancelled', 'draft', 'not-taken')
            THEN body ->> 'status'
    END AS left_because
FROM resource
WHERE type IN ('MedicationRequest', 'MedicationStatement');

INSERT INTO staged_drug BY NAME
SELECT
    prescription.file_row,
    prescription.resident_id,
    array_to_string(prescription.names || names_of(json_extract(resource.body, 'code')), ' / ')
        AS name,
    prescription.started_on,
    coalesce(
        prescription.stopped_on, CASE WHEN prescription.is_over THEN prescription.started_on END
    ) AS stopped_on,
    prescription.left_because
FROM prescription
LEFT JOIN resource ON resource.type = 'Medication' AND prescription.medication_id = resource.id;

INSERT INTO caveat VALUES
    (
        'Took {} birth(s) with no day as the middle of the month or year.',
        (
            SELECT count(*) FROM resource
            WHERE type = 'Patient' AND length(body ->> 'birthDate') < 10
        )
    ),
    (
        'Took {} finished encounter(s) with no end as ending on the first day.',
        (
            SELECT count(*) FROM resource
            WHERE
                type = 'Encounter'
                AND (body ->> 'status') = 'finished' AND (body ->> '$.period.end') IS NULL
        )
    ),
    (
        'Took {} stopped drug(s) with no end as ending on the first day.',
        (
            SELECT count(*) FROM prescription
            WHERE is_over AND stopped_on IS NULL
        )
    );
