CREATE OR REPLACE VIEW tgage.current_scores AS
SELECT
    facility_id,
    resident_id,
    encounter_id,
    as_of,
    clock,
    sex,
    chronological_age,
    biological_age,
    age_acceleration,
    risk_1y,
    risk_2y,
    risk_3y,
    n_measured,
    basis,
    stale,
    model_id,
    backbone,
    display_name,
    room,
    starter,
    beyond_training,
    biological_age_low,
    biological_age_high,
    newest_lab_on,
    lab_age_days
FROM tgage.clock_scores
WHERE is_primary;

COMMENT ON VIEW tgage.current_scores IS
'One row for each scored resident in residence, from the primary clock. See also tgage.unscored.';
