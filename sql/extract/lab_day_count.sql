-- The days in each subject's window that had a catalogued lab test, unless it was struck out.
WITH lab AS (
    SELECT DISTINCT
        code,
        status
    FROM rule
    WHERE is_lab AND NOT is_struck_out
)

SELECT
    observed.subject_number,
    count(DISTINCT observed.days_ago) AS lab_days
FROM observed
INNER JOIN lab ON observed.code = lab.code AND observed.status = lab.status
GROUP BY observed.subject_number
