-- Each subject's distinct conditions, recorded up to the index date.
-- A condition is a three-character ICD-10 category, so that recoding I50.9 as I50.22 adds none.
SELECT
    subject.subject_number,
    count(DISTINCT left(condition.icd10, 3)) AS conditions
FROM subject
INNER JOIN condition
    ON subject.resident_id = condition.resident_id AND subject.index_date >= condition.recorded_on
GROUP BY subject.subject_number
