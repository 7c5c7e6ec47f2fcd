-- Fixes the run's date and models. A date before the newest night makes it a backfill.
INSERT INTO
    tgage_store.run (
        kind, as_of, backfill, whole_operator, synthetic, remote_mirror, primary_clock, models
    )
VALUES (
    %(kind)s,
    %(as_of)s,
    %(kind)s = 'score'
    AND EXISTS (
        SELECT 1 FROM tgage_store.facility
        WHERE checked_as_of > %(as_of)s
    ),
    %(whole_operator)s,
    %(synthetic)s,
    %(remote_mirror)s,
    %(primary_clock)s,
    (SELECT coalesce(jsonb_object_agg(clock, model_id), '{}') FROM tgage_store.active_model)
)
RETURNING run_id
