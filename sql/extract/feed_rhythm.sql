-- How long each feed has been silent, and how it ran in the window before its last entry.
-- `entry_day` is `facility_entry_day` or `operator_entry_day`.
WITH spaced AS (
    SELECT
        facility_id,
        feed,
        entered_on,
        last_value(entered_on) OVER in_order AS last_on,
        lead(entered_on) OVER in_order - entered_on AS gap
    FROM entry_day
    WHERE entered_on <= %(as_of)s AND isfinite(entered_on)
    WINDOW in_order AS (
        PARTITION BY facility_id, feed
        ORDER BY entered_on ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING
    )
)

SELECT
    facility_id,
    feed,
    %(as_of)s::date - last_on AS silent_days,
    count(gap) AS earlier_days,
    coalesce(max(gap), 0) AS longest_gap
FROM spaced
WHERE last_on - entered_on <= %(window_days)s::integer
GROUP BY facility_id, feed, last_on
