SELECT
    client_no AS resident_id,
    dx_code AS icd10,
    entered_dt AS recorded_on
FROM diagnosis;
