SELECT
    client_no AS resident_id,
    dob AS birth_date,
    -- TGAge never guesses what a digit means.
    CASE gender_cd WHEN 1 THEN 'M' WHEN 2 THEN 'F' END AS sex,
    deceased_dt AS death_date
FROM client;
