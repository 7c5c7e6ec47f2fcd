SELECT
    fac_no AS facility_id,
    fac_name AS name,
    prov AS state
FROM facility;
