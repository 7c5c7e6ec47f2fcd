SELECT
    (SELECT count(*) FROM tgage_all.facilities) AS facilities,
    count(*) AS scored,
    count(*) FILTER (WHERE stale) AS stale,
    (SELECT count(*) FROM tgage_all.unscored) AS unscored,
    (SELECT count(*) FROM tgage_all.quarantine) AS quarantined
FROM tgage_all.current_scores
