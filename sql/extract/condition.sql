-- The given residents' diagnoses, with ICD-10 in upper case and without the dot: I50.9 is I509.
-- A name or a dagger may follow the code. What does not begin with a code is left out.
WITH spelled AS (
    SELECT
        resident_id,
        recorded_on,
        substring(
            upper(left(icd10, 40))
            FROM '^\W*([A-Z][0-9][0-9A-Z](?:\.?[0-9A-Z]{1,4})?)(?![0-9A-Z])'
        ) AS written
    FROM diagnosis
    WHERE resident_id = any(%(resident_ids)s::text[]) AND recorded_on <= %(as_of)s
)

SELECT
    resident_id,
    replace(written, '.', '') AS icd10,
    recorded_on
FROM spelled
WHERE written IS NOT NULL
