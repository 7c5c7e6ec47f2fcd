-- Everyone who was ever admitted.
SELECT DISTINCT resident_id
FROM known_encounter
