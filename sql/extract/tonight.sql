-- The occasions of a night: the run's date, in whichever stay.
SELECT
    resident_id,
    %(as_of)s::date AS index_date,
    NULL::date AS stay_started_on
FROM unnest(%(resident_ids)s::text[]) AS resident_id
