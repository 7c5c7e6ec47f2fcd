-- For `tgage check`: why each measure's observations are of no use.
SELECT
    measure_number,
    reason,
    count(*) AS readings
FROM reading
WHERE reason IS NOT NULL AND NOT is_struck_out
GROUP BY measure_number, reason
