CREATE OR REPLACE VIEW tgage.runs AS
SELECT
    run_id,
    kind,
    as_of,
    status,
    backfill,
    synthetic,
    started_at,
    finished_at,
    models,
    counts,
    message
FROM tgage_store.run;

COMMENT ON VIEW tgage.runs IS 'One row for each night and each refit.';
