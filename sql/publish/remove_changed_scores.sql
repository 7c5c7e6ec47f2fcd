-- In the facilities that passed: scores that differ from tonight's, or whose clock no longer runs.
DELETE FROM tgage_store.score
USING new_residence, new_facility
WHERE
    score.resident_id = new_residence.resident_id
    AND new_residence.facility_id = new_facility.facility_id
    AND new_facility.held_reason IS NULL
    AND NOT EXISTS (
        SELECT 1
        FROM new_score
        WHERE
            new_score.resident_id = score.resident_id
            AND new_score.clock = score.clock
            AND new_score.model_id = score.model_id
            AND new_score.input_hash = score.input_hash
            AND new_score.dates_hash = score.dates_hash
            AND new_score.reason IS NOT DISTINCT FROM score.reason
    )
