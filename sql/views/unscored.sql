CREATE OR REPLACE VIEW tgage.unscored AS
SELECT
    residence.facility_id,
    residence.resident_id,
    facility.census_as_of AS as_of,
    coalesce(score.reason, 'the facility is held, and has not published this stay') AS reason,
    residence.encounter_id,
    residence.display_name,
    residence.room
FROM tgage_store.facility
INNER JOIN tgage_store.residence ON facility.facility_id = residence.facility_id
LEFT JOIN tgage_store.score
    ON residence.resident_id = score.resident_id AND facility.primary_clock = score.clock
WHERE score.biological_age IS NULL;

COMMENT ON VIEW tgage.unscored IS
'One row for each resident in residence who has no score from the primary clock.';
