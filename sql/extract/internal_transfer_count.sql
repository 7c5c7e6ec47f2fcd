-- The days in each subject's window that had a transfer within the facility.
SELECT
    subject.subject_number,
    count(DISTINCT transfer.transferred_on) AS internal_transfers
FROM subject
INNER JOIN transfer
    ON
        subject.resident_id = transfer.resident_id
        AND subject.index_date - %(window_days)s::integer < transfer.transferred_on
        AND subject.index_date >= transfer.transferred_on
WHERE lower(btrim(transfer.kind)) = 'internal'
GROUP BY subject.subject_number
