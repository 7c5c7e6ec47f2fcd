-- Who is in residence on each occasion (`tonight` or `landmark`), and what stops them being scored.
WITH present AS (
    SELECT DISTINCT ON (occasion.resident_id, occasion.index_date, occasion.stay_started_on)
        stay.resident_id,
        stay.encounter_id,
        stay.facility_id,
        stay.stay_started_on AS admitted_on,
        stay.spell_ended_on,
        stay.room,
        stay.hospice_from,
        occasion.index_date,
        person.sex,
        person.race,
        person.display_name,
        person.death_date,
        person.death_cause,
        person.followed_until,
        person.is_contradictory,
        person.resident_id IS NOT NULL AS has_record,
        stay.is_repeated OR coalesce(person.is_repeated, FALSE) AS is_repeated,
        age(occasion.index_date::timestamp, person.birth_date::timestamp) AS lived,
        coalesce(occasion.stay_started_on = stay.stay_started_on, TRUE) AS is_own_stay
    FROM occasion
    INNER JOIN stay
        ON
            occasion.resident_id = stay.resident_id
            AND occasion.index_date >= stay.admitted_on
            AND occasion.index_date < coalesce(stay.discharged_on, 'infinity')
    LEFT JOIN person ON occasion.resident_id = person.resident_id
    WHERE
        occasion.index_date <= %(as_of)s
        AND occasion.index_date < coalesce(person.death_date, 'infinity')
    ORDER BY
        occasion.resident_id ASC,
        occasion.index_date ASC,
        occasion.stay_started_on ASC,
        stay.admitted_on DESC,
        stay.encounter_id COLLATE "C" DESC,
        stay.facility_id COLLATE "C" DESC
),

judged AS (
    SELECT
        present.*,
        (extract(YEAR FROM lived) * 12 + extract(MONTH FROM lived))::float8 / 12 AS age,
        CASE
            WHEN NOT has_record THEN 'no row in the resident table'
            WHEN is_contradictory THEN 'two resident rows disagree on birth date or sex'
            WHEN lived IS NULL THEN 'no birth date'
            -- Placeholders such as 1900-01-01, and a two-digit year put in the wrong century.
            WHEN
                lived NOT BETWEEN interval '0' AND interval '116 years'
                THEN 'the birth date is not believable'
            WHEN sex IS NULL THEN 'sex is not recorded as female or male'
        END AS record_fault
    FROM present
    WHERE is_own_stay
)

SELECT
    resident_id,
    encounter_id,
    facility_id,
    admitted_on,
    index_date,
    spell_ended_on,
    room,
    hospice_from,
    display_name,
    sex,
    race,
    age,
    death_date,
    death_cause,
    followed_until,
    is_repeated,
    record_fault IS NOT NULL AS has_faulty_record,
    coalesce(
        record_fault,
        CASE WHEN age < %(min_age)s::integer THEN 'younger than ' || %(min_age)s::integer END
    ) AS obstacle
FROM judged
