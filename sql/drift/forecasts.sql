-- Ordered by a hash, so that a large operator's sample is the same residents each night.
SELECT
    resident_id,
    as_of AS index_date,
    risk_1y
FROM tgage_store.forecast
WHERE as_of < %(as_of)s
ORDER BY hashtext(resident_id), resident_id, index_date
LIMIT %(most)s
