CREATE OR REPLACE VIEW tgage.clock_scores AS
WITH last_night AS (
    SELECT
        run_id,
        as_of
    FROM tgage_store.run
    WHERE kind = 'score' AND whole_operator AND NOT backfill AND status <> 'running'
    ORDER BY run_id DESC
    LIMIT 1
)

SELECT
    residence.facility_id,
    residence.resident_id,
    residence.encounter_id,
    facility.scored_as_of AS as_of,
    score.clock,
    score.sex,
    score.chronological_age,
    score.biological_age,
    score.age_acceleration,
    score.risk_1y,
    score.risk_2y,
    score.risk_3y,
    score.n_measured,
    score.basis,
    facility.held_since IS NOT NULL OR coalesce(
        facility.checked_run_id < (SELECT last_night.run_id FROM last_night)
        AND facility.scored_as_of < (SELECT last_night.as_of FROM last_night),
        FALSE
    ) AS stale,
    score.model_id,
    model.backbone,
    residence.display_name,
    residence.room,
    score.clock = facility.primary_clock AS is_primary,
    model.starter_ages IS NOT NULL AS starter,
    coalesce(NOT model.starter_ages @> score.chronological_age::numeric, FALSE) AS beyond_training,
    score.biological_age_low,
    score.biological_age_high,
    score.newest_lab_on,
    facility.scored_as_of - score.newest_lab_on AS lab_age_days
FROM tgage_store.facility
INNER JOIN tgage_store.residence ON facility.facility_id = residence.facility_id
INNER JOIN tgage_store.score ON residence.resident_id = score.resident_id
INNER JOIN tgage_store.model ON score.model_id = model.model_id
WHERE score.reason IS NULL;

COMMENT ON VIEW tgage.clock_scores IS 'One row for each scored resident in residence and clock.';
