-- The measures behind the published scores.
SELECT
    residence.facility_id,
    score.sex,
    score.chronological_age AS age,
    residence.measures::text AS measures
FROM tgage_store.residence
INNER JOIN tgage_store.facility ON residence.facility_id = facility.facility_id
INNER JOIN tgage_store.score
    ON residence.resident_id = score.resident_id AND facility.primary_clock = score.clock
WHERE
    residence.measures IS NOT NULL AND score.sex IS NOT NULL AND score.chronological_age IS NOT NULL
