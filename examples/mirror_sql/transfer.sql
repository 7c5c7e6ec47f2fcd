SELECT
    client_no AS resident_id,
    'hospital' AS kind,
    effective_dt AS transferred_on
FROM census
WHERE action_cd = 'HOSP';
