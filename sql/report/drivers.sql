-- The few that add most to each score, and the few that take most away.
WITH ranked AS (
    SELECT
        resident_id,
        measure,
        label,
        value,
        unit,
        observed_on,
        years,
        row_number() OVER (
            PARTITION BY resident_id COLLATE "C", years > 0
            ORDER BY abs(years) DESC, measure COLLATE "C" ASC
        ) AS place
    FROM tgage.score_drivers
    WHERE
        facility_id = any(%(facility_ids)s)
        AND is_primary
        AND value IS NOT NULL
        AND abs(years) >= 0.25
)

SELECT
    resident_id,
    measure,
    label,
    value,
    unit,
    observed_on,
    years
FROM ranked
WHERE place <= CASE WHEN years > 0 THEN 5 ELSE 3 END
ORDER BY years DESC, place ASC
