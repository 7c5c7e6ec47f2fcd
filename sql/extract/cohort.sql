-- Each occasion of training with its outcome.
-- Follow-up ends by one rule for the dead and the living: a death after that day is not counted,
-- since the survival of those beside them is not known either.
WITH tracked AS (
    SELECT
        residence.*,
        least(
            coalesce(followed_until, %(deaths_complete_through)s::date, spell_ended_on + 30),
            %(as_of)s
        ) AS known_until
    FROM residence
),

ended AS (
    SELECT
        tracked.*,
        coalesce(death_date <= known_until, FALSE) AS died,
        least(death_date, known_until) AS ended_on
    FROM tracked
)

SELECT
    resident_id,
    encounter_id,
    facility_id,
    admitted_on,
    index_date,
    sex,
    race,
    age,
    (ended_on - index_date)::float8 / 365.25 AS time,
    died,
    CASE WHEN died THEN death_cause END AS death_cause,
    -- A `followed_until` that sits at the discharge is a last contact, not a registry's date.
    coalesce(
        NOT died
        AND known_until < %(as_of)s
        AND known_until IS DISTINCT FROM %(deaths_complete_through)s::date
        AND abs(known_until - spell_ended_on) <= 30,
        FALSE
    ) AS lost,
    has_faulty_record,
    coalesce(obstacle, CASE WHEN ended_on <= index_date THEN 'no follow-up' END) AS obstacle
FROM ended
