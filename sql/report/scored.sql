SELECT
    facility_id,
    resident_id,
    display_name,
    room,
    encounter_id,
    as_of,
    model_id,
    chronological_age,
    biological_age,
    biological_age_low,
    biological_age_high,
    age_acceleration,
    risk_1y,
    basis,
    newest_lab_on,
    beyond_training
FROM tgage.current_scores
WHERE facility_id = any(%(facility_ids)s)
ORDER BY age_acceleration DESC, resident_id ASC
