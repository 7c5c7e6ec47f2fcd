-- The residents and index dates asked about, numbered from 0.
SELECT
    resident_id,
    index_date,
    group_number,
    ordinality,
    (ordinality - 1)::integer AS subject_number
FROM
    unnest(
        %(resident_ids)s::text[], %(index_dates)s::date[], %(group_numbers)s::integer[]
    ) WITH ORDINALITY AS given (resident_id, index_date, group_number, ordinality)
