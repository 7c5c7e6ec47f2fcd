-- For each subject and measure: the newest usable values, and how many rows were of no use.
WITH ranked AS (
    SELECT
        subject_number,
        measure_number,
        value,
        days_ago,
        is_struck_out,
        value IS NULL AND NOT is_struck_out AS is_rejected,
        row_number() OVER newest_first AS recency,
        count(*) FILTER (WHERE days_ago >= 30) OVER newest_first AS recency_30,
        count(*) FILTER (WHERE days_ago >= 90) OVER newest_first AS recency_90,
        CASE
            WHEN measure_number = any(%(trended)s::smallint[])
                THEN days_ago - first_value(days_ago) OVER newest_first
        END AS days_before_latest
    FROM reading
    WINDOW newest_first AS (
        PARTITION BY subject_number, measure_number
        ORDER BY
            value IS NULL ASC,
            observed_at DESC,
            is_amendment DESC,
            observation_id COLLATE "C" DESC NULLS LAST,
            value DESC
        ROWS UNBOUNDED PRECEDING
    )
)

SELECT
    subject_number,
    measure_number,
    min(value) FILTER (WHERE recency = 1) AS latest,
    min(value) FILTER (WHERE recency = 2) AS previous,
    -- Only a reading from the last quarter may help to steady a measure that fluctuates.
    min(value) FILTER (WHERE recency = 3 AND days_ago < 90) AS third,
    -- The same three as they stood 30 and 90 days before, for the watchlist.
    min(value) FILTER (WHERE recency_30 = 1) AS latest_30,
    min(value) FILTER (WHERE recency_30 = 2) AS previous_30,
    min(value) FILTER (WHERE recency_30 = 3 AND days_ago < 30 + 90) AS third_30,
    min(value) FILTER (WHERE recency_90 = 1) AS latest_90,
    min(value) FILTER (WHERE recency_90 = 2) AS previous_90,
    min(value) FILTER (WHERE recency_90 = 3 AND days_ago < 90 + 90) AS third_90,
    -- What trends start from. Under three weeks, a change in weight is mostly water.
    percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (
        WHERE days_before_latest BETWEEN 21 AND 135
    ) AS recently,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (
        WHERE days_before_latest > 135
    ) AS formerly,
    min(days_ago) FILTER (WHERE value IS NOT NULL) AS days_ago,
    min(days_ago) FILTER (WHERE is_rejected) AS rejected_days_ago,
    count(*) AS readings,
    count(*) FILTER (WHERE is_rejected) AS rejected,
    count(*) FILTER (WHERE is_struck_out) AS struck_out
FROM ranked
GROUP BY subject_number, measure_number
