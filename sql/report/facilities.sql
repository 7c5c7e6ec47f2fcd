WITH listed AS (
    SELECT
        facility_id,
        count(*) FILTER (WHERE NOT hospice) AS listed,
        count(*) FILTER (WHERE is_new AND NOT hospice) AS new,
        count(*) FILTER (WHERE hospice) AS in_hospice
    FROM tgage.watchlist
    WHERE facility_id = any(%(facility_ids)s)
    GROUP BY facility_id
),

thin AS (
    SELECT
        facility_id,
        count(*) AS vitals_only
    FROM tgage.current_scores
    WHERE facility_id = any(%(facility_ids)s) AND basis = 'vitals_only'
    GROUP BY facility_id
)

SELECT
    summary.facility_id,
    coalesce(nullif(trim(summary.name), ''), summary.facility_id) AS name,
    summary.clock,
    summary.census,
    summary.census - summary.scored AS unscored,
    coalesce(thin.vitals_only, 0) AS vitals_only,
    coalesce(listed.listed, 0) AS listed,
    coalesce(listed.new, 0) AS new,
    coalesce(listed.in_hospice, 0) AS in_hospice,
    summary.mean_acceleration,
    summary.mean_acceleration_low,
    summary.mean_acceleration_high,
    summary.last_published,
    summary.stale,
    summary.starter,
    facilities.state,
    facilities.region,
    facilities.held_since,
    facilities.held_reason
FROM tgage.facility_summary AS summary
INNER JOIN tgage.facilities ON summary.facility_id = facilities.facility_id
LEFT JOIN listed ON summary.facility_id = listed.facility_id
LEFT JOIN thin ON summary.facility_id = thin.facility_id
WHERE summary.facility_id = any(%(facility_ids)s) AND facilities.facility_id = any(%(facility_ids)s)
ORDER BY summary.facility_id
