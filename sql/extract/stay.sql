-- The given residents' encounters, each with the stay and the spell that it is part of.
-- A return to the same facility within 30 days goes on with the stay: it is mostly from hospital.
-- A spell is the same over all the operator's facilities: a death during it would be known.
WITH gap AS (
    SELECT
        known_encounter.*,
        admitted_on - max(coalesce(discharged_on, %(as_of)s)) OVER (
            PARTITION BY resident_id, facility_id
            ORDER BY admitted_on ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS days_out_of_facility,
        admitted_on - max(coalesce(discharged_on, %(as_of)s)) OVER (
            PARTITION BY resident_id
            ORDER BY admitted_on ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS days_out_of_care,
        count(*) OVER (PARTITION BY resident_id, encounter_id) > 1 AS is_repeated
    FROM known_encounter
    WHERE resident_id = any(%(resident_ids)s::text[])
),

started AS (
    SELECT
        gap.*,
        max(admitted_on) FILTER (WHERE coalesce(days_out_of_facility > 30, TRUE)) OVER (
            PARTITION BY resident_id, facility_id ORDER BY admitted_on
        ) AS stay_started_on,
        max(admitted_on) FILTER (WHERE coalesce(days_out_of_care > 30, TRUE)) OVER (
            PARTITION BY resident_id ORDER BY admitted_on
        ) AS spell_started_on
    FROM gap
)

SELECT
    started.*,
    CASE
        WHEN bool_and(discharged_on IS NOT NULL) OVER spell THEN max(discharged_on) OVER spell
    END AS spell_ended_on
FROM started
WINDOW spell AS (PARTITION BY resident_id, spell_started_on)
