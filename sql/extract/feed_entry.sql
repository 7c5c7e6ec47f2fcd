-- Every diagnosis, drug and transfer, by date. A WHERE in here would hide the indexes from a join.
SELECT
    'diagnoses' AS feed,
    resident_id,
    recorded_on AS entered_on
FROM diagnosis
UNION ALL
SELECT
    'medications' AS feed,
    resident_id,
    started_on AS entered_on
FROM medication
UNION ALL
SELECT
    'transfers' AS feed,
    resident_id,
    transferred_on AS entered_on
FROM transfer
