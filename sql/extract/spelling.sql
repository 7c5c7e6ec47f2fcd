-- Each way of writing a reading that occurs. The catalogue answers each with a `rule`.
SELECT DISTINCT
    code,
    unit,
    status,
    suffix
FROM written
