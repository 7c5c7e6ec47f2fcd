CREATE OR REPLACE VIEW tgage.facility_summary AS
SELECT
    facility.facility_id,
    facility.name,
    facility.primary_clock AS clock,
    listed.census,
    scores.scored,
    round(scores.scored::numeric / nullif(listed.census, 0), 3)::float8 AS share_scored,
    round(scores.share_vitals_only, 3)::float8 AS share_vitals_only,
    round(scores.mean::numeric, 2)::float8 AS mean_acceleration,
    round((scores.mean - student.t * scores.error)::numeric, 2)::float8 AS mean_acceleration_low,
    round((scores.mean + student.t * scores.error)::numeric, 2)::float8 AS mean_acceleration_high,
    facility.scored_as_of AS last_published,
    greatest(current_date, facility.scored_as_of) - facility.scored_as_of AS days_since_published,
    coalesce(scores.stale, facility.held_since IS NOT NULL) AS stale,
    scores.starter
FROM tgage_store.facility
CROSS JOIN
    LATERAL (
        SELECT count(*) AS census FROM tgage_store.residence
        WHERE residence.facility_id = facility.facility_id
    ) AS listed
CROSS JOIN
    LATERAL (
        SELECT
            count(*) AS scored,
            nullif(count(*) - 1, 0)::float8 AS df,
            avg((basis = 'vitals_only')::integer) AS share_vitals_only,
            avg(age_acceleration) AS mean,
            stddev_samp(age_acceleration) / sqrt(count(*)) AS error,
            bool_or(stale) AS stale,
            bool_or(starter) AS starter
        FROM tgage.current_scores
        WHERE current_scores.facility_id = facility.facility_id
    ) AS scores
-- Student's t at 97.5%: a table for the smallest facilities, and then Fisher's series in 1 / df.
CROSS JOIN
    LATERAL (  -- noqa: ST05
        SELECT coalesce(
            ('{12.706205, 4.302653, 3.182446, 2.776445}'::float8[])[df::integer],
            1.959964 + (2.372271 + (2.822499 + (2.555850 + 1.589534 / df) / df) / df) / df
        ) AS t
    ) AS student;

COMMENT ON VIEW tgage.facility_summary IS
'One row for each facility: its census, and the mean of its current scores. No measure of care.';
