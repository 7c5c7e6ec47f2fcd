-- Adds the scores that are not stored already, and leaves only those staged, for their
-- history and drivers.
WITH written AS (
    INSERT INTO tgage_store.score
    SELECT new_score.*
    FROM new_score
    INNER JOIN new_residence ON new_score.resident_id = new_residence.resident_id
    ON CONFLICT DO NOTHING
    RETURNING resident_id, clock
),

unchanged AS (
    DELETE FROM new_score
    WHERE NOT EXISTS (
        SELECT 1
        FROM written
        WHERE written.resident_id = new_score.resident_id AND written.clock = new_score.clock
    )
)

SELECT resident_id FROM written
