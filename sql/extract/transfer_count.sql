-- Each subject's transfers in the year up to the index date. One listed twice counts once.
WITH moved AS (
    SELECT DISTINCT
        subject.subject_number,
        lower(btrim(transfer.kind)) AS kind,
        subject.index_date - transfer.transferred_on AS days_ago
    FROM subject
    INNER JOIN transfer
        ON
            subject.resident_id = transfer.resident_id
            AND subject.index_date - 365 < transfer.transferred_on
            AND subject.index_date >= transfer.transferred_on
)

SELECT
    subject_number,
    count(*) FILTER (WHERE kind = 'hospital') AS hospital_stays,
    count(*) FILTER (WHERE kind = 'emergency') AS emergency_visits,
    count(*) FILTER (WHERE kind IN ('hospital', 'emergency') AND days_ago < 90) AS recent_transfers,
    count(*) FILTER (WHERE kind = 'internal') AS internal_moves
FROM moved
GROUP BY subject_number
