-- A stay runs from an admission to the next discharge. Hospital leave does not end it.
SELECT
    admission.census_no AS encounter_id,
    admission.client_no AS resident_id,
    admission.fac_no AS facility_id,
    admission.effective_dt AS admitted_on,
    (
        SELECT min(discharge.effective_dt)
        FROM census AS discharge
        WHERE
            discharge.client_no = admission.client_no
            AND discharge.action_cd LIKE 'DIS%'
            AND discharge.effective_dt > admission.effective_dt
    ) AS discharged_on,
    admission.bed AS room
FROM census AS admission
WHERE admission.action_cd = 'ADM';
