-- A row that was corrected, or that no score would read any more, leaves quarantine.
WITH released AS (
    DELETE FROM tgage_store.quarantine AS old
    USING new_residence
    WHERE
        old.resident_id = new_residence.resident_id
        AND NOT EXISTS (
            SELECT 1
            FROM new_quarantine AS new
            WHERE new.resident_id = old.resident_id AND new.fingerprint = old.fingerprint
        )
)

INSERT INTO tgage_store.quarantine
SELECT new.*
FROM new_quarantine AS new
INNER JOIN new_residence ON new.resident_id = new_residence.resident_id
ON CONFLICT DO NOTHING
