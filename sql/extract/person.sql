-- One row for each of the given residents, as known on the run's date.
WITH spelled AS (
    SELECT
        resident_id,
        race,
        display_name,
        followed_until,
        CASE WHEN isfinite(birth_date) THEN birth_date END AS birth_date,
        CASE WHEN death_date <= %(as_of)s THEN death_date END AS death_date,
        CASE WHEN death_date <= %(as_of)s THEN death_cause END AS death_cause,
        -- Digits are left unknown: 1 is a man in some systems and a woman in others.
        CASE
            WHEN sex IN ('F', 'M') THEN sex
            WHEN sex ~* '^\W*(f|w|fem|f\W*female|female|woman|women|femme)\W*$' THEN 'F'
            WHEN sex ~* '^\W*(m|masc|m\W*male|male|man|men|homme)\W*$' THEN 'M'
        END AS sex
    FROM resident
    WHERE resident_id = any(%(resident_ids)s::text[])
)

SELECT
    resident_id,
    min(birth_date) AS birth_date,
    min(sex) AS sex,
    min(race) AS race,
    min(display_name) AS display_name,
    min(death_date) AS death_date,
    min(death_cause) AS death_cause,
    max(followed_until) AS followed_until,
    count(*) > 1 AS is_repeated,
    min(birth_date) <> max(birth_date) OR min(sex) <> max(sex) AS is_contradictory
FROM spelled
GROUP BY resident_id
