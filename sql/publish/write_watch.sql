-- In the facilities that passed, tonight's list replaces the last. Whoever stays keeps their dates.
WITH passing AS (
    SELECT new_residence.resident_id
    FROM new_residence
    INNER JOIN new_facility ON new_residence.facility_id = new_facility.facility_id
    WHERE new_facility.held_reason IS NULL
),

dropped AS (
    DELETE FROM tgage_store.watch
    USING passing
    WHERE
        watch.resident_id = passing.resident_id
        AND NOT EXISTS (
            SELECT 1 FROM new_watch
            WHERE new_watch.resident_id = watch.resident_id
        )
)

INSERT INTO
    tgage_store.watch (
        resident_id, top_band, rise_30d, rise_90d, measures_moved, first_listed_on, worse_since
    )
SELECT
    new.resident_id,
    new.top_band,
    new.rise_30d,
    new.rise_90d,
    new.measures_moved,
    coalesce(old.first_listed_on, %(as_of)s) AS first_listed_on,
    CASE
        WHEN coalesce(new.rise_30d, new.rise_90d) IS NOT NULL
            THEN coalesce(old.worse_since, %(as_of)s)
    END AS worse_since
FROM new_watch AS new
INNER JOIN passing ON new.resident_id = passing.resident_id
LEFT JOIN tgage_store.watch AS old ON new.resident_id = old.resident_id
WHERE
    (old.top_band, old.rise_30d, old.rise_90d, old.measures_moved)
    IS DISTINCT FROM (new.top_band, new.rise_30d, new.rise_90d, new.measures_moved)
ON CONFLICT (resident_id) DO UPDATE SET
    top_band = excluded.top_band,
    rise_30d = excluded.rise_30d,
    rise_90d = excluded.rise_90d,
    measures_moved = excluded.measures_moved,
    worse_since = excluded.worse_since
