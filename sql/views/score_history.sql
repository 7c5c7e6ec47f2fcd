CREATE OR REPLACE VIEW tgage.score_history AS
SELECT
    history.facility_id,
    history.resident_id,
    history.encounter_id,
    history.as_of,
    history.clock,
    history.sex,
    history.chronological_age,
    history.biological_age,
    history.age_acceleration,
    history.risk_1y,
    history.risk_2y,
    history.risk_3y,
    history.n_measured,
    history.basis,
    FALSE AS stale,
    history.model_id,
    model.backbone,
    history.display_name,
    history.room,
    history.backfill,
    history.run_id,
    model.starter_ages IS NOT NULL AS starter,
    coalesce(NOT model.starter_ages @> history.chronological_age::numeric, FALSE)
        AS beyond_training,
    history.biological_age_low,
    history.biological_age_high,
    history.newest_lab_on,
    history.as_of - history.newest_lab_on AS lab_age_days
FROM tgage_store.score_history AS history
INNER JOIN tgage_store.model ON history.model_id = model.model_id;

COMMENT ON VIEW tgage.score_history IS
'A row when the model or the stay changed, or biological age had moved 0.1 years; and backfills.';
