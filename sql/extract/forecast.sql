-- The occasions on which a risk was published, in whichever stay.
SELECT
    resident_id,
    index_date,
    NULL::date AS stay_started_on
FROM unnest(%(resident_ids)s::text[], %(index_dates)s::date[]) AS given (resident_id, index_date)
