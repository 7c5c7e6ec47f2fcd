-- The days that each of the given residents' stays has lasted, and the state that it was in.
WITH located AS (
    SELECT
        facility_id,
        min(nullif(upper(btrim(state)), '')) AS state
    FROM facility
    GROUP BY facility_id
)

SELECT
    stay.resident_id,
    stay.facility_id,
    stay.stay_started_on AS admitted_on,
    min(located.state) AS state,
    max(least(stay.discharged_on, person.death_date, %(as_of)s)) - stay.stay_started_on AS days
FROM stay
INNER JOIN person ON stay.resident_id = person.resident_id
LEFT JOIN located ON stay.facility_id = located.facility_id
GROUP BY stay.resident_id, stay.facility_id, stay.stay_started_on
