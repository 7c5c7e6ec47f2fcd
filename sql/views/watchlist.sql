CREATE OR REPLACE VIEW tgage.watchlist AS
SELECT
    score.facility_id,
    score.resident_id,
    score.display_name,
    score.room,
    score.as_of,
    score.clock,
    coalesce(residence.hospice_from <= score.as_of, FALSE) AS hospice,
    concat_ws(
        '; ',
        'rose ' || round(watch.rise_30d::numeric, 1) || ' years in 30 days',
        'rose ' || round(watch.rise_90d::numeric, 1) || ' years in 90 days',
        CASE WHEN watch.top_band THEN 'in the top band' END
    ) AS reason,
    watch.measures_moved,
    watch.first_listed_on,
    score.as_of - greatest(watch.first_listed_on, watch.worse_since) < 7 AS is_new,
    watch.top_band,
    watch.worse_since,
    watch.rise_30d,
    watch.rise_90d,
    score.chronological_age,
    score.biological_age,
    score.biological_age_low,
    score.biological_age_high,
    score.age_acceleration,
    score.basis,
    score.lab_age_days,
    score.stale
FROM tgage.current_scores AS score
INNER JOIN tgage_store.watch ON score.resident_id = watch.resident_id
INNER JOIN tgage_store.residence ON score.resident_id = residence.resident_id
ORDER BY
    hospice ASC, watch.first_listed_on DESC, score.age_acceleration DESC, score.resident_id ASC;

COMMENT ON VIEW tgage.watchlist IS
'Residents in the top band, or worse than 30 or 90 days ago: new entries first, hospice last.';
