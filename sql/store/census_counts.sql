SELECT
    (SELECT count(*) FROM tgage.facilities) AS facilities,
    count(*) AS scored,
    count(*) FILTER (WHERE stale) AS stale,
    (SELECT count(*) FROM tgage.unscored) AS unscored,
    (SELECT count(*) FROM tgage.quarantine) AS quarantined
FROM tgage.current_scores
