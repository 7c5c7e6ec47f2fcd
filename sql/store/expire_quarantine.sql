-- Only of those who have left. Each night rewrites the rows of those in residence, and would put
-- back any that were deleted here.
DELETE FROM tgage_store.quarantine
WHERE
    greatest(quarantine.observed_on, quarantine.first_seen_on) < %(as_of)s
    AND NOT EXISTS (
        SELECT 1 FROM tgage_store.residence
        WHERE residence.resident_id = quarantine.resident_id
    )
