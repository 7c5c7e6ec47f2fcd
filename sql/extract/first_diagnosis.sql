-- When each of a resident's diagnoses was first recorded.
SELECT
    resident_id,
    icd10,
    min(recorded_on) AS recorded_on
FROM condition
GROUP BY resident_id, icd10
