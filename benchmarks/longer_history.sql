-- Nine more copies of the past, each nine years before the last. Former residents come back as
-- other people. Those in residence keep their ids, and so gain old readings and transfers.
-- noqa: disable=AL03,LT09
CREATE TEMPORARY TABLE twin ON COMMIT DROP AS
SELECT
    resident.resident_id,
    '/' || era AS suffix,
    era * 9 * 365 AS days,
    present.resident_id IS NULL AS is_former,
    resident.resident_id || CASE WHEN present.resident_id IS NULL THEN '/' || era ELSE '' END AS id
FROM resident
LEFT JOIN tgage_store.residence AS present ON resident.resident_id = present.resident_id
CROSS JOIN generate_series(1, 9) AS era;

ANALYZE twin;

INSERT INTO resident (resident_id, birth_date, sex, death_date)
SELECT twin.id, old.birth_date - twin.days, old.sex, old.death_date - twin.days
FROM ehr.resident AS old
INNER JOIN twin ON old.resident_id = twin.resident_id
WHERE twin.is_former;

INSERT INTO encounter (encounter_id, resident_id, facility_id, admitted_on, discharged_on)
SELECT
    old.encounter_id || twin.suffix,
    twin.id,
    old.facility_id,
    old.admitted_on - twin.days,
    coalesce(old.discharged_on, old.admitted_on) - twin.days
FROM ehr.encounter AS old
INNER JOIN twin ON old.resident_id = twin.resident_id
WHERE twin.is_former;

INSERT INTO observation (observation_id, resident_id, code, value, unit, observed_at, status)
SELECT
    old.observation_id || twin.suffix,
    twin.id,
    old.code,
    old.value,
    old.unit,
    old.observed_at - make_interval(days => twin.days),
    old.status
FROM ehr.observation AS old
INNER JOIN twin ON old.resident_id = twin.resident_id
-- An old height would stand in for a missing one, and change a score.
WHERE twin.is_former OR old.code NOT IN ('Height', '8302-2');

INSERT INTO diagnosis (resident_id, icd10, recorded_on)
SELECT twin.id, old.icd10, old.recorded_on - twin.days
FROM ehr.diagnosis AS old
INNER JOIN twin ON old.resident_id = twin.resident_id
WHERE twin.is_former;

INSERT INTO medication (resident_id, drug_class, started_on, stopped_on)
SELECT twin.id, old.drug_class, old.started_on - twin.days, old.started_on - twin.days + 90
FROM ehr.medication AS old
INNER JOIN twin ON old.resident_id = twin.resident_id;

INSERT INTO transfer (resident_id, kind, transferred_on)
SELECT twin.id, old.kind, old.transferred_on - twin.days
FROM ehr.transfer AS old
INNER JOIN twin ON old.resident_id = twin.resident_id;

CREATE INDEX ON observation (resident_id, observed_at);
CREATE INDEX ON resident (resident_id);
CREATE INDEX ON encounter (resident_id);
CREATE INDEX ON encounter (facility_id);
CREATE INDEX ON diagnosis (resident_id);
CREATE INDEX ON medication (resident_id);
CREATE INDEX ON transfer (resident_id)
