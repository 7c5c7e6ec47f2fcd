-- The days on which each group of subjects had labs, and had other readings.
WITH coded AS (
    SELECT DISTINCT
        code,
        is_lab
    FROM rule
)

SELECT
    observed.group_number,
    coded.is_lab,
    observed.days_ago,
    min(observed.subject_number) < max(observed.subject_number) AS is_shared
FROM observed
INNER JOIN coded ON observed.code = coded.code
GROUP BY observed.group_number, coded.is_lab, observed.days_ago
