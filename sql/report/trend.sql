-- Each resident's last score of each week, over the year to the facility's last night.
SELECT DISTINCT ON (
    history.facility_id, history.resident_id, (summary.last_published - history.as_of) / 7
)
    history.facility_id,
    history.resident_id,
    history.as_of,
    history.encounter_id,
    history.model_id,
    history.age_acceleration,
    history.basis
FROM tgage.score_history AS history
INNER JOIN tgage.facility_summary AS summary
    ON history.facility_id = summary.facility_id AND history.clock = summary.clock
WHERE
    history.facility_id = any(%(facility_ids)s)
    AND summary.facility_id = any(%(facility_ids)s)
    AND summary.last_published - history.as_of BETWEEN 1 AND 365
ORDER BY
    history.facility_id ASC,
    history.resident_id ASC,
    (summary.last_published - history.as_of) / 7 DESC,
    history.as_of DESC,
    history.run_id DESC
