SELECT
    residence.resident_id,
    measure.key AS measure,
    measure.value::float8 AS published
FROM tgage_store.residence
CROSS JOIN LATERAL jsonb_each(residence.measures) AS measure
WHERE residence.facility_id = any(%(facility_ids)s::text[])
