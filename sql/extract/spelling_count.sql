-- For `tgage check`: how often each code, unit and status occurs.
SELECT
    code,
    unit,
    status,
    count(*) AS readings
FROM observed
GROUP BY code, unit, status
