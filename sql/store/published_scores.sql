SELECT score.*
FROM tgage_store.score
INNER JOIN tgage_store.residence ON score.resident_id = residence.resident_id
WHERE residence.facility_id = any(%(facility_ids)s::text[]) AND score.reason IS NULL
